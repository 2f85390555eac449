import { MARKS } from './marks.ts';
import { sliceColumns, stripStyles, widthOf } from './width.ts';

/** What a drawn row holds of the text that it was wrapped from. */
export interface RowText {
  /** The whole row, without styles. */
  bare: string;
  /** The column at which its text starts; absent when it has no gutter. */
  from?: number;
  /** The column at which its text ends. */
  to: number;
  /** What stood between it and the row above. */
  separator: '\n' | ' ' | '';
}

/** A row, and the columns of it that are selected. */
export interface SelectedRow {
  row: string;
  from: number;
  to: number;
}

const OPENINGS = [
  [MARKS.text, '\n'],
  [MARKS.joined, ''],
  [MARKS.spaced, ' '],
] as const;

export function textOfRow(row: string): RowText {
  const bare = stripStyles(row);
  const columnOf = (mark: string): number | undefined =>
    row.includes(mark) ? widthOf(row.slice(0, row.indexOf(mark))) : undefined;
  const [opening, separator = '\n'] = OPENINGS.find(([mark]) => row.includes(mark)) ?? [];
  return { bare, from: opening && columnOf(opening), to: columnOf(MARKS.end) ?? widthOf(bare.trimEnd()), separator };
}

/** The text as it was written: no wraps, no gutters, and none of the margin that the other rows share. */
export function unwrap(selected: readonly SelectedRow[]): string {
  const rows = selected.map((one) => ({ ...one, text: textOfRow(one.row) }));
  const margin = rows.reduce((least, { text: { bare, from } }) => {
    const indent = from === undefined ? bare.search(/\S/) : -1;
    return indent < 0 ? least : Math.min(least, indent);
  }, Number.POSITIVE_INFINITY);
  return rows
    .map(({ from, to, text }, count) => {
      const piece = sliceColumns(text.bare, Math.max(from, text.from ?? margin), Math.min(to, text.to));
      return count > 0 ? text.separator + piece : piece;
    })
    .join('')
    .replace(/^\n+|\n+$/g, '');
}

/** Each match in some rows, as the columns that it takes of each row that it lies on. */
export function findInRows(
  rows: readonly string[],
  pattern: RegExp,
): Array<Array<{ row: number; from: number; to: number }>> {
  let whole = '';
  const pieces = rows.map((drawn, row) => {
    const { bare, from = 0, to, separator } = textOfRow(drawn);
    const text = sliceColumns(bare, from, to);
    whole += separator + text;
    return { row, from, text, start: whole.length - text.length };
  });
  let first = 0;
  return [...whole.matchAll(pattern)].map(({ index, 0: { length } }) => {
    while ((pieces[first + 1]?.start ?? Number.POSITIVE_INFINITY) <= index) first += 1;
    const touched = pieces.slice(first, first + length).filter(({ start }) => start < index + length);
    return touched.map(({ row, from, text, start }) => {
      const column = (offset: number): number => from + widthOf(text.slice(0, Math.max(0, offset - start)));
      return { row, from: column(index), to: column(index + length) };
    });
  });
}
