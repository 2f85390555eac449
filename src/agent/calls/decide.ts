import type { Decision, Gate } from '../../protocol/gate.ts';
import type { Mode } from '../../protocol/modes.ts';
import type { ActiveCall } from '../../protocol/turn.ts';

/** The gate's word on a call. One with parts gets the gravest of theirs, in one question. */
export async function decideCall(gate: Gate, call: Omit<ActiveCall, 'readOnly'>, mode: Mode): Promise<Decision> {
  if (!call.parts) return gate.decide(call.name, call.touches, mode);
  const judged = [{ name: call.name, touches: {} }, ...call.parts];
  const decisions = await Promise.all(judged.map(({ name, touches }) => gate.decide(name, touches, mode)));
  const refusal = decisions.find(({ verdict }) => verdict === 'refuse');
  if (refusal) return refusal;
  const asks = decisions.filter((decision) => decision.verdict === 'ask');
  const onlyOnce = asks.find(({ rules }) => rules.length === 0);
  if (!asks[0]) return { verdict: 'run', readOnly: false };
  return onlyOnce ?? { ...asks[0], rules: [...new Set(asks.flatMap(({ rules }) => rules))] };
}
