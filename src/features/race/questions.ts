import type { AgentEvent } from '../../protocol/events.ts';
import type { Answer, Question } from '../../protocol/questions.ts';
import type { Turn } from '../../protocol/turn.ts';
import type { Attempt } from './attempt.ts';

/** The same for two attempts only when they ask for the very same thing. */
function requestOf(question: Question, { worktree }: Attempt): string | undefined {
  if (question.kind !== 'permission') return undefined;
  const { tool, subject, preview, reason, cautions } = question;
  return JSON.stringify([tool, subject, preview, reason, cautions]).replaceAll(worktree.top, '');
}

function fromAttempt(question: Question, { name }: Attempt): Question {
  if (question.kind === 'permission')
    return { ...question, attempt: name, position: undefined, reason: `Asked by ${name}. ${question.reason}` };
  return question.kind === 'question'
    ? { ...question, question: `${question.question}\n\nAsked by ${name}.` }
    : question;
}

/** Puts the attempts' questions to the user one at a time. An answer is for the attempt that asked, unless it says otherwise. */
export class QuestionRelay {
  private readonly allowed = new Set<string>();
  private last: Promise<void> = Promise.resolve();

  constructor(private readonly turn: Pick<Turn, 'ask' | 'signal'>) {}

  add({ id, question }: Extract<AgentEvent, { type: 'approval' }>, attempt: Attempt): void {
    const request = requestOf(question, attempt);
    const answer = async (): Promise<Answer> => {
      if (request && this.allowed.has(request)) return { choice: 'yes' };
      if (this.turn.signal.aborted || attempt.ended) return { choice: 'no' };
      const given = await this.turn.ask(fromAttempt(question, attempt));
      if (request && given.choice === 'yes' && given.everyAttempt) this.allowed.add(request);
      return given;
    };
    const reply = async (): Promise<void> => attempt.session.agent.send({ type: 'answer', id, answer: await answer() });
    if (request && this.allowed.has(request)) void reply();
    else this.last = this.last.then(reply);
  }
}
