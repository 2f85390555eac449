import { maskDeep } from '../config/secrets.ts';
import type { Turn } from '../protocol/extension.ts';
import { permit } from './calls/permit.ts';
import type { History } from './history.ts';
import type { AgentParts } from './parts.ts';

export type TurnBasics = Pick<Turn, 'signal' | 'mode' | 'emit' | 'ask' | 'note'>;

/** Completes a `Turn`, for a real one or for a command that needs the gate and the extensions. */
export function turnHandle(parts: AgentParts, history: History, basics: TurnBasics): Turn {
  const turn: Turn = {
    ...basics,
    record(unmasked) {
      const event = maskDeep(unmasked, parts.secrets());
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
