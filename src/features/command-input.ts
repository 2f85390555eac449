import type { CommandContext } from '../protocol/command.ts';
import { CairnError } from '../protocol/errors.ts';
import type { Question } from '../protocol/questions.ts';

/** Returns once the user has said yes; otherwise throws, so that the command goes no further. */
export async function confirm(
  { ask }: Pick<CommandContext, 'ask'>,
  question: Omit<Extract<Question, { kind: 'confirm' }>, 'kind'>,
): Promise<void> {
  const answer = await ask({ kind: 'confirm', ...question });
  if (answer.choice === 'yes') return;
  const unattended = answer.choice === 'no' && answer.unattended;
  throw new CairnError(unattended ? `${question.title} Nothing was done: add --yes to confirm.` : 'Nothing was done.');
}

/** The argument as one of the allowed words, or an error that lists them. */
export function oneOf<Word extends string>(what: string, word: string, words: readonly Word[]): Word {
  const found = words.find((candidate) => candidate === word.toLowerCase());
  if (found) return found;
  throw new CairnError(`"${word}" is not ${what}. Choose one of: ${words.join(', ')}.`);
}
