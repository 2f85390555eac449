import { RefusedError } from '../../protocol/errors.ts';
import type { Gate } from '../../protocol/gate.ts';
import type { Answer } from '../../protocol/questions.ts';
import type { PermitRequest, Turn } from '../../protocol/turn.ts';

/** What the model is told when a question about its call gets a no. */
export function refusalFor({ feedback, unattended }: Extract<Answer, { choice: 'no' }>, advice = ''): string {
  if (unattended)
    return `It needs approval, and there is nobody to ask. ${advice || 'Go on without it, and say what is left.'}`;
  return feedback ? `The user said no, and wrote: ${feedback}` : 'The user said no. Do not try it another way.';
}

/** The gate, for what comes up while a call or a check is running. */
export async function permit(gate: Gate, turn: Pick<Turn, 'mode' | 'ask'>, request: PermitRequest): Promise<void> {
  const { tool, subject, touches, preview, callId = '', purpose, approved, insist } = request;
  const decide = async (): Promise<Exclude<Awaited<ReturnType<Gate['decide']>>, { verdict: 'refuse' }>> => {
    const decision = await gate.decide(tool, touches, turn.mode());
    if (decision.verdict === 'refuse') throw new RefusedError(decision.reason);
    return decision;
  };
  const decision = await decide();
  const asking = insist ? { title: 'Allow this?', ...decision, reason: insist, rules: [] } : decision;
  if (!('reason' in asking) || (approved && !insist)) return;
  const { title, rules } = asking;
  const reason = insist ?? purpose ?? asking.reason;
  const answer = await turn.ask({ kind: 'permission', title, reason, rules, tool, subject, callId, preview });
  if (answer.choice !== 'yes') throw new RefusedError(refusalFor(answer.choice === 'no' ? answer : { choice: 'no' }));
  // The mode may have changed while the question was open.
  await decide();
}
