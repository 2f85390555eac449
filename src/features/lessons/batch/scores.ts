import type { Result } from './plan.ts';

const Z_95 = 1.96;

/** One model's showing. Errors count towards no rate or mean, which is undefined when there were only errors. */
export interface Score {
  model: string;
  green: number;
  graded: number;
  errors: number;
  passRate?: number;
  /** The 95% interval of the pass rate. */
  interval?: [low: number, high: number];
  passAtK?: number;
  /** Means for an attempt. */
  tokens?: number;
  cost?: number;
  ms?: number;
}

/** The chance that at least one of `k` attempts passes, from `green` of `graded`: 1 − C(n − c, k) / C(n, k). */
export function passAtK(graded: number, green: number, k: number): number {
  let allFail = 1;
  for (let drawn = 0; drawn < Math.min(k, graded); drawn++)
    allFail *= Math.max(0, graded - green - drawn) / (graded - drawn);
  return 1 - allFail;
}

function mean(values: number[]): number | undefined {
  return values.length ? values.reduce((sum, value) => sum + value) / values.length : undefined;
}

function groupsOf(results: Result[], field: 'model' | 'lessonId'): Array<[string, Result[]]> {
  const names = new Set(results.map((result) => result[field]));
  return [...names].map((name) => [name, results.filter((result) => result[field] === name)]);
}

const greens = (results: Result[]): number => results.filter(({ outcome }) => outcome === 'green').length;

/**
 * How many independent attempts these are worth. Attempts at one lesson tend to agree, so it lies between the number of
 * lessons and that of attempts, by how much the lessons differ.
 */
function effectiveCount(graded: Result[]): number {
  const lessons = groupsOf(graded, 'lessonId').map(([, tries]) => tries);
  const [total, rate] = [graded.length, greens(graded) / graded.length];
  if (lessons.length === 1) return total;
  if (rate === 0 || rate === 1) return lessons.length;
  const squares = lessons.reduce((sum, tries) => sum + (greens(tries) - rate * tries.length) ** 2, 0);
  const variance = (squares / total ** 2) * (lessons.length / (lessons.length - 1));
  return Math.max(lessons.length, Math.min(total, (rate * (1 - rate)) / variance));
}

/** Wilson's score interval. */
function intervalOf(graded: Result[]): [number, number] {
  const [count, rate] = [effectiveCount(graded), greens(graded) / graded.length];
  const pull = Z_95 ** 2 / count;
  const centre = (rate + pull / 2) / (1 + pull);
  const reach = (Z_95 * Math.sqrt((rate * (1 - rate) + pull / 4) / count)) / (1 + pull);
  return [Math.max(0, centre - reach), Math.min(1, centre + reach)];
}

/** Best first. pass@k is the mean over lessons; a lesson with fewer than `k` graded attempts counts with all it has. */
export function scoresOf(results: Result[], k: number): Score[] {
  const scores = groupsOf(results, 'model').map(([model, all]): Score => {
    const graded = all.filter(({ outcome }) => outcome !== 'error');
    return {
      model,
      green: greens(graded),
      graded: graded.length,
      errors: all.length - graded.length,
      passRate: graded.length ? greens(graded) / graded.length : undefined,
      interval: graded.length ? intervalOf(graded) : undefined,
      passAtK: mean(groupsOf(graded, 'lessonId').map(([, tries]) => passAtK(tries.length, greens(tries), k))),
      tokens: mean(graded.map(({ inputTokens, outputTokens }) => inputTokens + outputTokens)),
      cost: mean(graded.flatMap(({ cost }) => cost ?? [])),
      ms: mean(graded.map(({ ms }) => ms)),
    };
  });
  return scores.sort((a, b) => (b.passRate ?? -1) - (a.passRate ?? -1));
}
