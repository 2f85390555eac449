import type { PinnedRemark, Place, ReviewFile, ReviewHunk } from '../../../src/index.ts';
import type { DrawnLine } from '../../text/diff.ts';
import { sanitize, sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { truncate, widthOf } from '../../text/width.ts';
import { hang, wrap } from '../../text/wrap.ts';
import type { Cursor } from './review-model.ts';

/** Where the cursor can be: a line with the remarks under it, or a remark whose line no hunk shows. */
export interface Stop {
  hunk: number;
  /** Into the hunk's lines, the new line last. Below zero for a remark that stands alone. */
  indexes: number[];
  row: number;
  height: number;
  remarks: PinnedRemark[];
}

export interface FileLayout {
  rows: string[];
  stops: Stop[];
  /** The row of each hunk's heading. */
  headings: number[];
}

const REMARK_MARGIN = 4;

/** "total() · step 4, “fix the total”". */
export function hunkCaption({ within, origins, fresh }: ReviewHunk, theme: Theme): string {
  const steps = origins.map(({ step }) => step).join(', ');
  const prompts = [...new Set(origins.map(({ prompt }) => sanitizeLine(prompt)))].join(', ');
  const origin = steps
    ? `${origins.length > 1 ? 'steps' : 'step'} ${steps}, ${prompts}`
    : 'from no step of this session';
  return [fresh && theme.bold(theme.accent('new')), within && theme.title(sanitizeLine(within)), theme.muted(origin)]
    .filter(Boolean)
    .join(theme.faint(' · '));
}

function heading(hunk: ReviewHunk, width: number, theme: Theme): string {
  const caption = truncate(hunkCaption(hunk, theme), width - 3);
  return `${theme.border('──')} ${caption} ${theme.border('─'.repeat(Math.max(0, width - widthOf(caption) - 4)))}`;
}

function remarkRows({ kind, text, at, line }: PinnedRemark, width: number, theme: Theme): string[] {
  const ink = { comment: theme.accent, draft: theme.muted, finding: theme.warning }[kind];
  const label = [kind === 'comment' ? '' : kind, !at && line > 0 ? `line ${line}` : ''].filter(Boolean).join(', ');
  const body = ink(`${label && theme.bold(`${label}: `)}${sanitize(text)}`);
  return hang(wrap(body, width - REMARK_MARGIN - 2), `${' '.repeat(REMARK_MARGIN)}${ink(at ? '╰' : '•')} `);
}

/** A file's hunks under their headings, with each remark under its line. */
export function layOutFile(
  file: ReviewFile,
  drawn: DrawnLine[][],
  remarks: PinnedRemark[],
  width: number,
  theme: Theme,
): FileLayout {
  const layout: FileLayout = { rows: [], stops: [], headings: [] };
  const addStop = (hunk: number, indexes: number[], lines: string[], own: PinnedRemark[], rightAt = 0): void => {
    const under = own.flatMap((remark) => {
      const indent = remark.removed ? 0 : rightAt;
      return hang(remarkRows(remark, width - indent, theme), ' '.repeat(indent));
    });
    const rows = [...lines, ...under];
    layout.stops.push({ hunk, indexes, row: layout.rows.length, height: rows.length, remarks: own });
    for (const row of rows) layout.rows.push(row);
  };
  const loose = remarks.filter(({ at }) => !at);
  for (const [count, remark] of loose.entries()) addStop(0, [count - loose.length], [], [remark]);
  for (const [number, hunk] of file.hunks.entries()) {
    if (layout.rows.length > 0) layout.rows.push('');
    layout.headings.push(layout.rows.push(heading(hunk, width, theme)) - 1);
    const lines = drawn[number] ?? [];
    if (lines.length === 0) addStop(number, [0], [theme.muted(`    ${file.status}, with no lines to show`)], []);
    for (const { indexes, rows, rightAt } of lines)
      addStop(
        number,
        indexes,
        rows,
        remarks.filter(({ at }) => at?.hunk === number && indexes.includes(at.index)),
        rightAt,
      );
  }
  return layout;
}

export function firstChange({ lines }: ReviewHunk): number {
  return Math.max(
    0,
    lines.findIndex((line) => !line.startsWith(' ')),
  );
}

/** The stop that a cursor means. One that is past the end, as after a hunk has gone, means the nearest. */
export function stopAt({ stops }: FileLayout, { hunks }: ReviewFile, cursor: Cursor): number {
  const number = Math.max(0, Math.min(cursor.hunk, hunks.length - 1));
  const hunk = hunks[number];
  const index = cursor.index ?? (hunk ? firstChange(hunk) : 0);
  const exact = stops.findIndex((stop) => stop.hunk === number && stop.indexes.includes(index));
  return exact >= 0 ? exact : stops.findLastIndex((stop) => stop.hunk === number);
}

export function cursorOf({ hunk, indexes }: Stop): Required<Cursor> {
  return { hunk, index: indexes.at(-1) ?? 0 };
}

/** The line that a comment at this stop is about: that of the comment already there, if there is one. */
export function placeOf({ hunks }: ReviewFile, stop: Stop): Omit<Place, 'path'> {
  const earlier = stop.remarks.find(({ kind }) => kind !== 'finding');
  if (earlier) return { line: earlier.line, removed: earlier.removed };
  const { hunk, index } = cursorOf(stop);
  const { lines = [], oldStart = 0, newStart = 0 } = hunks[hunk] ?? {};
  if (lines[index] === undefined) return { line: stop.remarks[0]?.line ?? 0, removed: stop.remarks[0]?.removed };
  const removed = lines[index].startsWith('-');
  const above = lines.slice(0, index).filter((line) => !line.startsWith(removed ? '+' : '-')).length;
  return { line: (removed ? oldStart : newStart) + above, removed };
}
