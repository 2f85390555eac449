import type { StopReason } from '../../protocol/messages.ts';
import { Fault } from '../failures/fault.ts';

const FAILED = /error|fail|malformed|invalid|unexpected|insufficient|overload|abort|cancel|time.?out|context.window/i;
const STOPS: Array<[RegExp, StopReason]> = [
  [/length|max_\w*tokens|pause/i, 'length'],
  [/refus|filter|safety|recitation|prohibited|blocklist|spii|sensitive|guardrail/i, 'refusal'],
  [/stop|end|eos|complete|tool|function/i, 'end'],
];

/**
 * What a provider's reason for ending a reply means. One that tells of a failure is thrown, and so is an unknown
 * one when the reply is empty, since neither is an answer.
 */
export function stopFor(reason: string, isEmpty: boolean): StopReason {
  const stop = STOPS.find(([pattern]) => pattern.test(reason))?.[1];
  if (FAILED.test(reason) || (!stop && isEmpty)) throw new Fault(reason, { kind: 'ended' });
  return stop ?? 'end';
}

export function endsInCall(reason: string): boolean {
  return /tool|function/i.test(reason);
}
