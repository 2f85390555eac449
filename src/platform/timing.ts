import { setTimeout as delay } from 'node:timers/promises';

/** A longer delay overflows, and the timer fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** A look-up that only improves a request must not hold it up for long. */
export const LOOK_UP_MS = 3000;

/** Rejects with the signal's own reason. */
export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  await delay(Math.min(ms, MAX_TIMER_MS), undefined, { signal }).catch(() => signal.throwIfAborted());
}

/** Aborts with `signal`, or after `ms`. Node 20 can collect an `AbortSignal.timeout` that only `any` refers to. */
export function withDeadline(signal: AbortSignal, ms: number): AbortSignal {
  const deadline = new AbortController();
  setTimeout(() => deadline.abort(), ms).unref();
  return AbortSignal.any([signal, deadline.signal]);
}

/** Keeps the starts of each provider's requests apart, across all of its models. */
export class Pacer {
  readonly #nextStart = new Map<string, number>();

  async wait(provider: string, gapMs: number, signal: AbortSignal): Promise<void> {
    const now = performance.now();
    const start = Math.max(now, this.#nextStart.get(provider) ?? 0);
    this.#nextStart.set(provider, start + gapMs);
    if (start > now) await sleep(start - now, signal);
  }
}
