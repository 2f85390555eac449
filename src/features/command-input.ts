import type { CommandContext } from '../protocol/command.ts';
import { CairnError } from '../protocol/errors.ts';
import type { Answer, Confirmation } from '../protocol/questions.ts';

/** Returns the user's yes; otherwise throws, so that the command goes no further. */
export async function confirm(
  { ask }: Pick<CommandContext, 'ask'>,
  question: Omit<Confirmation, 'kind'>,
): Promise<Extract<Answer, { choice: 'yes' }>> {
  const answer = await ask({ kind: 'confirm', ...question });
  if (answer.choice === 'yes') return answer;
  const unattended = answer.choice === 'no' && answer.unattended;
  throw new CairnError(unattended ? `${question.title} Nothing was done: add --yes to confirm.` : 'Nothing was done.');
}

/** The argument as one of the allowed words, or an error that lists them. */
export function oneOf<Word extends string>(what: string, word: string, words: readonly Word[]): Word {
  const found = words.find((candidate) => candidate === word.toLowerCase());
  if (found) return found;
  throw new CairnError(`"${word}" is not ${what}. Choose one of: ${words.join(', ')}.`);
}
