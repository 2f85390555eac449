/** A call that comes out the same this often, with nothing new in between, earns a nudge; then a stop. */
const NUDGE_AT = 3;
const STOP_AT = 5;
/** A call that takes its time is most likely waiting for something, and gets four times the patience. */
const SLOW_WEIGHT = 0.25;

/** A call together with its result. */
export interface CallOutcome {
  key: string;
  slow?: boolean;
}

/** Every outcome of this turn, with how often it has come since the last new one. */
export type Repeats = ReadonlyMap<string, number>;

/** Counts one reply's outcomes. Any new one is progress, so a poll whose output moves is never a loop. */
export function countRepeats(
  before: Repeats,
  outcomes: CallOutcome[],
): { repeats: Repeats; verdict?: 'nudge' | 'stop' } {
  const anyNew = outcomes.some(({ key }) => !before.has(key));
  const repeats = new Map([...before].map(([key, count]) => [key, anyNew ? 0 : count]));
  let verdict: 'nudge' | 'stop' | undefined;
  for (const [key, slow] of new Map(outcomes.map(({ key, slow }) => [key, slow]))) {
    const earlier = repeats.get(key) ?? 0;
    const count = earlier + (slow ? SLOW_WEIGHT : 1);
    repeats.set(key, count);
    if (count >= STOP_AT) verdict = 'stop';
    else if (earlier < NUDGE_AT && count >= NUDGE_AT) verdict ??= 'nudge';
  }
  return { repeats, verdict };
}
