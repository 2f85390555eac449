import type { RecordedEdit } from '../undo/index.ts';
import type { HunkOrigin } from './api.ts';
import { type Region, textLines } from './comparison.ts';
import { followLine, type LineEdit, lineEdits } from './line-edits.ts';

/** Tracing a file that very many steps changed gives up after this long. */
const MAX_TRACE_MS = 1000;
/** A hunk's origins show in its first lines. */
const MOST_LINES_TRACED = 500;

interface Lines {
  removed: number[];
  added: number[];
}

export function originOf({ step, label, prompt }: RecordedEdit): HunkOrigin {
  return { step, label, prompt };
}

function linesOf({ edits }: Region): Lines {
  const range = (from: number, to: number): number[] =>
    Array.from({ length: Math.min(to - from, MOST_LINES_TRACED) }, (_, offset) => from + offset);
  return {
    removed: edits.flatMap(({ oldFrom, oldTo }) => range(oldFrom, oldTo)),
    added: edits.flatMap(({ newFrom, newTo }) => range(newFrom, newTo)),
  };
}

/**
 * For each region, the steps that wrote its new lines or removed its old ones. A line belongs to the latest step that
 * did so. `history` has the latest first; each is matched with the two sides directly, whatever happened in between.
 */
export function originsOf(
  regions: readonly Region[],
  [before, now]: [string[], string[]],
  history: readonly RecordedEdit[],
): HunkOrigin[][] {
  const traces = regions.map((region) => ({ ...linesOf(region), origins: [] as HunkOrigin[] }));
  const deadline = performance.now() + MAX_TRACE_MS;
  for (const edit of history) {
    if (traces.every(({ removed, added }) => removed.length + added.length === 0)) break;
    if (performance.now() > deadline) break;
    const [from = [], to = []] = edit.read().map(textLines);
    const own = lineEdits(from, to);
    const [intoFrom, intoTo] = [lineEdits(before, from), lineEdits(now, to)];
    const isOwn = (into: LineEdit[], line: number, side: 'old' | 'new'): boolean => {
      const at = followLine(into, line);
      return at !== undefined && own.some((run) => run[`${side}From`] <= at && at < run[`${side}To`]);
    };
    for (const trace of traces) {
      const removed = trace.removed.filter((line) => !isOwn(intoFrom, line, 'old'));
      const added = trace.added.filter((line) => !isOwn(intoTo, line, 'new'));
      if (removed.length + added.length < trace.removed.length + trace.added.length)
        trace.origins.unshift(originOf(edit));
      Object.assign(trace, { removed, added });
    }
  }
  return traces.map(({ origins }) => origins);
}
