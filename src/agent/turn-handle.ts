import type { Turn } from '../protocol/turn.ts';
import { permit } from './calls/permit.ts';
import type { History } from './history.ts';
import type { AgentParts } from './parts.ts';

export type TurnBasics = Pick<Turn, 'signal' | 'mode' | 'emit' | 'ask' | 'note' | 'stop'>;

/** Completes a `Turn`, for a real one or for an operation. */
export function turnHandle(parts: AgentParts, history: History, basics: TurnBasics): Turn {
  const turn: Turn = {
    ...basics,
    record(event) {
      history.append({ role: 'event', event });
      turn.emit(event);
    },
    permit: (request) => permit(parts.gate, turn, request),
    perform: (call, run) =>
      parts.extensions.reduceRight(
        (inner, extension) => () => extension.aroundCall?.(call, inner, turn) ?? inner(),
        run,
      )(),
  };
  return turn;
}
