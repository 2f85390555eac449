import { useEffect, useMemo, useRef } from 'react';
import type { Review, ReviewFile } from '../../../src/index.ts';
import { drawHunks, pathOf, renderChange } from '../../text/diff.ts';
import { markMatches } from '../../text/matches.ts';
import type { Theme } from '../../text/theme.ts';
import { pad, truncate, widthOf } from '../../text/width.ts';
import { useHighlighted } from '../hooks/highlighted.ts';
import { useScreen } from '../hooks/screen.ts';
import { keepInView } from '../hooks/scroll.ts';
import { type FileLayout, hunkCaption, layOutFile, type Stop, stopAt } from './file-layout.ts';
import type { ReviewModel, ReviewState } from './review-model.ts';

export interface DiffPane {
  /** The open file, once it has been compared. */
  file?: ReviewFile;
  stops: Stop[];
  /** The cursor's place among the stops. */
  at: number;
  /** The file's name, and under it the rows in view. */
  lines: string[];
  /** The first row in view. */
  top: number;
}

interface PaneOptions {
  width: number;
  height: number;
  sideBySide: boolean;
  /** What is being looked for. */
  pattern?: RegExp;
}

/** The cursor's column, and a space. */
const GUTTER = 2;
/** Rows kept in sight above and below the cursor. */
const LOOK_AHEAD = 4;
const NOTHING: FileLayout = { rows: [], stops: [], headings: [] };

function title(file: ReviewFile, caption: string, position: string, width: number, theme: Theme): string {
  const parts = [theme.bold(pathOf(file, { reveal: true })), renderChange(file, theme), caption];
  const room = width - widthOf(position) - 1;
  return `${pad(truncate(parts.filter(Boolean).join('  '), room), room)} ${theme.muted(position)}`;
}

/** Lays out the open file, and scrolls so that the cursor is in view. `folded` says that there is no file list. */
export function useDiffPane(
  { model, review, state, folded }: { model: ReviewModel; review: Review; state: ReviewState; folded: boolean },
  { width, height, sideBySide, pattern }: PaneOptions,
): DiffPane {
  const { theme } = useScreen();
  const { changes, read, cursor, remarks } = state;
  const found = read.get(changes?.files[state.file]?.path ?? '');
  const file = typeof found === 'string' ? undefined : found;
  const inner = width - GUTTER;
  const drawn = useHighlighted(
    () => (file ? drawHunks(file, inner, theme, { reveal: true, sideBySide }) : []),
    [file, inner, theme, sideBySide],
  );
  const layout = useMemo(
    () => (file ? layOutFile(file, drawn, review.remarksOn(file), inner, theme) : NOTHING),
    [file, drawn, remarks],
  );
  const { rows, stops, headings } = layout;
  const at = file ? stopAt(layout, file, cursor) : -1;
  const stop = stops[at];

  const room = Math.max(1, height - 1);
  const view = useRef({ path: file?.path, top: 0 });
  let top = view.current.path === file?.path ? view.current.top : 0;
  if (stop) {
    const ahead = Math.min(LOOK_AHEAD, (room - 1) >> 1);
    const hunkEnd = (headings[stop.hunk + 1] ?? rows.length + 1) - 2;
    // A jump to a hunk shows as much of it as fits.
    const last = cursor.index === undefined ? hunkEnd : stop.row + stop.height - 1 + ahead;
    for (const row of [last, stop.row - ahead, stop.row]) top = keepInView(top, row, rows.length, room);
  }
  view.current = { path: file?.path, top };
  const endInView = top + room >= rows.length;
  useEffect(() => {
    if (file && endInView) model.reachedEndOf(file);
  }, [model, file, endInView]);

  if (!file) return { stops, at, top, lines: typeof found === 'string' ? [theme.error(pathOf({ path: found }))] : [] };
  const hunk = file.hunks[stop?.hunk ?? 0];
  const caption = hunk && (headings[stop?.hunk ?? 0] ?? 0) < top ? hunkCaption(hunk, theme) : '';
  const position = [
    file.hunks.length > 1 && `hunk ${(stop?.hunk ?? 0) + 1} of ${file.hunks.length}`,
    folded && `${file.seen ? '✓ ' : ''}file ${state.file + 1} of ${changes?.files.length}`,
  ];
  const shown = rows.slice(top, top + room).map((row, offset) => {
    const pointer = top + offset === stop?.row ? theme.bold(theme.accent('›')) : ' ';
    return `${pointer} ${pattern ? markMatches(row, pattern, theme.match) : row}`;
  });
  const name = title(file, caption, position.filter(Boolean).join(' · '), width, theme);
  return { file, stops, at, top, lines: [name, ...shown] };
}
