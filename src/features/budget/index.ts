import { MAX_TIMER_MS } from '../../platform/timing.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { Turn } from '../../protocol/turn.ts';
import type { FeatureContext } from '../context.ts';

const KEPT = 'The work so far is kept. Send a message to go on, or raise';

/** `--max-cost` and `--max-time`, for each turn with its sub-agents. */
export function openBudget({ options: { maxCost, maxTimeMs }, model }: FeatureContext): Extension {
  let spent = 0;
  let timer: NodeJS.Timeout | undefined;
  let running: Turn | undefined;
  const warnedOf = new Set<string>();

  const warnOfPrice = (name: string): void => {
    if (maxCost === undefined || warnedOf.has(name)) return;
    warnedOf.add(name);
    const text = `Cairn knows no price for ${name}, so --max-cost counts only what the provider says that it charged.`;
    running?.record({ type: 'notice', level: 'warning', text });
  };

  /** Between requests, so that a reply which has been paid for is not thrown away. */
  const beforeRequest = (turn: Turn): void => {
    if (maxCost !== undefined && spent >= maxCost)
      turn.stop(
        `Stopped at the budget of $${maxCost}, with $${Number(spent.toPrecision(3))} spent. ${KEPT} --max-cost.`,
      );
  };

  return {
    beforeRequest,
    forSubAgent: () => ({ beforeRequest }),
    async beforeTurn(turn) {
      running = turn;
      spent = 0;
      if (maxTimeMs !== undefined) {
        const why = `Stopped at the time limit of ${maxTimeMs / 1000} s. ${KEPT} --max-time.`;
        timer = setTimeout(() => turn.stop(why), Math.min(maxTimeMs, MAX_TIMER_MS));
      }
      if (maxCost === undefined) return;
      const chosen = model();
      if (!(await chosen.hasPrice?.())) warnOfPrice(`${chosen.provider}/${chosen.id}`);
    },
    onEvent(event) {
      if (event.type !== 'usage') return;
      spent += event.cost ?? 0;
      // A sub-agent's model, or the fallback.
      if (event.cost === undefined && event.model) warnOfPrice(event.model);
    },
    afterTurn() {
      running = undefined;
      clearTimeout(timer);
    },
  };
}
