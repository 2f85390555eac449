import * as z from 'zod';
import type { History } from '../history.ts';
import type { AgentParts } from '../parts.ts';

const RESERVE_SHARE = 0.2;
const MAX_RESERVE_TOKENS = 40_000;
/** An overflow below this size has some other cause than the window. */
const SMALLEST_WINDOW = 4096;

type Parts = Pick<AgentParts, 'model' | 'session'>;

const tokens = z.number();

/** A server that states another window has been restarted, and what overflowed before says nothing of it. */
function keyOf(parts: Parts, stated: number): string {
  const { provider, id } = parts.model();
  return `choice:window:${provider}/${id}@${stated}`;
}

export async function windowOf(parts: Parts): Promise<number> {
  const stated = await parts.model().contextWindow();
  return Math.min(stated, parts.session.get(keyOf(parts, stated), tokens) ?? stated);
}

/** How much of a window the conversation may take. The rest is for the reply. */
export function limitFor(window: number): number {
  return window - Math.min(MAX_RESERVE_TOKENS, Math.floor(window * RESERVE_SHARE));
}

export async function isOverBudget(parts: Parts, history: History): Promise<boolean> {
  const used = history.tokens();
  // A first request is never held up to look up a window, and nothing comes before it to compact.
  return history.items.some((item) => item.role === 'assistant') && used > limitFor(await windowOf(parts));
}

/** A provider that names its window has been heard already. For one that does not, this size is known to be too much. */
export async function noteOverflow(parts: Parts, history: History): Promise<void> {
  const used = history.tokens();
  if (used >= SMALLEST_WINDOW && used < (await windowOf(parts)))
    parts.session.set(keyOf(parts, await parts.model().contextWindow()), used);
}
