import type { Review, ReviewScope } from '../../../src/index.ts';
import { clamp } from '../hooks/scroll.ts';
import type { Action } from '../input/keymap.ts';
import type { DiffPane } from './diff-pane.ts';
import { cursorOf, firstChange } from './file-layout.ts';
import type { Cursor, Finder, ReviewModel } from './review-model.ts';

export type KeyHandlers = Partial<Record<Action, () => unknown>>;

const NEXT_SCOPE: Record<ReviewScope, ReviewScope> = { session: 'branch', branch: 'turn', turn: 'session' };

/** In a file that was never seen, every hunk is new. */
const unseen: Finder = ({ seen, hunks }) =>
  hunks.flatMap((hunk, number) =>
    !seen && (hunk.fresh || !hunks.some(({ fresh }) => fresh)) ? { hunk: number, index: firstChange(hunk) } : [],
  );

function remarked(review: Review): Finder {
  return (file) => {
    const remarks = review.remarksOn(file);
    const loose = remarks.filter(({ at }) => !at).map((_, count, all) => ({ hunk: 0, index: count - all.length }));
    const pinned = remarks.flatMap(({ at }) => at ?? []).sort((a, b) => a.hunk - b.hunk || a.index - b.index);
    return [...loose, ...pinned];
  };
}

export function matching(pattern: RegExp): Finder {
  return ({ path, hunks }) => {
    const places = hunks.flatMap(({ lines }, hunk) =>
      lines.flatMap((line, index) => (line.slice(1).search(pattern) >= 0 ? { hunk, index } : [])),
    );
    return places.length === 0 && path.search(pattern) >= 0 ? [{ hunk: 0, index: 0 }] : places;
  };
}

/** Where a search starts from: the cursor's first line going up, and its last going down. */
export function here({ stops, at }: DiffPane, step: 1 | -1): Required<Cursor> {
  return { hunk: stops[at]?.hunk ?? 0, index: stops[at]?.indexes.at(step > 0 ? -1 : 0) ?? 0 };
}

export function moveByLines(model: ReviewModel, { stops, at }: DiffPane, count: number): void {
  const stop = stops[clamp(at + count, 0, stops.length - 1)];
  if (stop) model.moveTo(model.state.file, cursorOf(stop));
}

/** The keys that move about the review. `page` is how many rows are in view. */
export function movingKeys(model: ReviewModel, review: Review, pane: DiffPane, page: number): KeyHandlers {
  const { file, scope, changes } = model.state;
  const hunk = pane.stops[pane.at]?.hunk ?? 0;
  const toFile = (step: 1 | -1, cursor?: Cursor): void =>
    changes?.files[file + step]
      ? model.moveTo(file + step, cursor)
      : model.say(`This is the ${step > 0 ? 'last' : 'first'} file`);
  const byPage = (step: 1 | -1): void => {
    const row = (pane.stops[pane.at]?.row ?? 0) + step * page;
    const target = pane.stops.findLastIndex((stop) => stop.row <= row);
    moveByLines(model, pane, target - pane.at || step);
  };
  return {
    nextLine: () => moveByLines(model, pane, 1),
    previousLine: () => moveByLines(model, pane, -1),
    scrollDown: () => byPage(1),
    scrollUp: () => byPage(-1),
    scrollTop: () => moveByLines(model, pane, -pane.stops.length),
    scrollEnd: () => moveByLines(model, pane, pane.stops.length),
    nextHunk: () => (pane.file?.hunks[hunk + 1] ? model.moveTo(file, { hunk: hunk + 1 }) : toFile(1)),
    previousHunk: () =>
      hunk > 0 ? model.moveTo(file, { hunk: hunk - 1 }) : toFile(-1, { hunk: Number.MAX_SAFE_INTEGER }),
    nextFile: () => toFile(1),
    previousFile: () => toFile(-1),
    nextUnseen: () => model.seek(unseen, here(pane, 1), 1, 'Nothing is new since your last look'),
    nextRemark: () => model.seek(remarked(review), here(pane, 1), 1, 'These files have no comments or findings'),
    cycleScope: () => model.switchScope(NEXT_SCOPE[scope]),
  };
}
