import { sanitize, sanitizeOutput } from '../text/sanitize.ts';
import { type SelectedRow, textOfRow, unwrap } from '../text/unwrap.ts';
import { restyle, reversed, stripStyles, widthOf } from '../text/width.ts';
import { blockTexts } from './transcript/block-text.ts';
import { comparePositions, type Position, type Transcript } from './transcript/transcript.ts';

export interface Cell extends Position {
  x: number;
}

/** Rows that text can be selected in. */
export interface Surface {
  rowAt(position: Position): string;
  /** The row above or below, if there is one. */
  beside(position: Position, step: 1 | -1): Position | undefined;
  /** What a block's rows were drawn from. */
  sources(index: number): string[];
}

/** The cells from where a drag began to where it is now, in reading order. */
export interface Selection {
  surface: Surface;
  anchor: Cell;
  head: Cell;
}

/** A path or an address is one word, without the punctuation after it. */
const WORD = /[\p{L}\p{N}_~./@$#-](?:[^\s()[\]{}<>"'`,;]*[\p{L}\p{N}\p{M}_/])?/gu;

export function screenSurface(rows: readonly string[]): Surface {
  return {
    rowAt: ({ row }) => rows[row] ?? '',
    beside: ({ row }, step) => (rows[row + step] === undefined ? undefined : { index: 0, row: row + step }),
    sources: () => [],
  };
}

export function transcriptSurface(transcript: Transcript): Surface {
  return {
    rowAt: ({ index, row }) => ` ${transcript.linesOf(index)[row - transcript.gapAbove(index)] ?? ''}`,
    beside(position, step) {
      const next = transcript.move(position, step);
      return next.index < transcript.end && comparePositions(next, position) * step > 0 ? next : undefined;
    },
    sources(index) {
      const block = transcript.block(index);
      return block ? blockTexts(block) : [];
    },
  };
}

function ends({ anchor, head }: Selection): [Cell, Cell] {
  return (comparePositions(anchor, head) || anchor.x - head.x) < 0 ? [anchor, head] : [head, anchor];
}

/** The selected columns of a row, the second exclusive. */
function span(selection: Selection, position: Position): { from: number; to: number } | undefined {
  const [start, end] = ends(selection);
  const [afterStart, afterEnd] = [comparePositions(position, start), comparePositions(position, end)];
  if (afterStart < 0 || afterEnd > 0) return undefined;
  return { from: afterStart === 0 ? start.x : 0, to: afterEnd === 0 ? end.x + 1 : Number.POSITIVE_INFINITY };
}

/** Marks what would be copied of a row. */
export function highlight(row: string, position: Position, selection: Selection): string {
  const columns = span(selection, position);
  if (!columns) return row;
  const text = textOfRow(row);
  const [from, to] = [Math.max(columns.from, text.from ?? 1), Math.min(columns.to, text.to)];
  return from < to ? restyle(row, from, to, reversed) : row;
}

export function wordAt(surface: Surface, cell: Cell): Selection | undefined {
  const bare = stripStyles(surface.rowAt(cell));
  for (const { index, 0: word } of bare.matchAll(WORD)) {
    const from = widthOf(bare.slice(0, index));
    const last = from + widthOf(word) - 1;
    if (from <= cell.x && cell.x <= last) return { surface, anchor: { ...cell, x: from }, head: { ...cell, x: last } };
  }
  return undefined;
}

/** The whole line, over all the rows that it wraps to. */
export function lineAt(surface: Surface, cell: Cell): Selection {
  const goesOn = (position: Position): boolean => textOfRow(surface.rowAt(position)).separator !== '\n';
  let [first, last]: [Position, Position] = [cell, cell];
  for (let above = surface.beside(first, -1); above && goesOn(first); above = surface.beside(first, -1)) first = above;
  for (let below = surface.beside(last, 1); below && goesOn(below); below = surface.beside(last, 1)) last = below;
  return { surface, anchor: { ...first, x: 0 }, head: { ...last, x: Number.MAX_SAFE_INTEGER } };
}

/** Tabs are drawn as spaces, and a whole line gets them back. */
function withTabs(text: string, sources: string[]): string {
  const tabbed = sources
    .flatMap((source) => source.split('\n'))
    .filter((line) => /^[^\0-\x08\x0a-\x1f]*$/.test(line) && line.includes('\t'));
  const written = new Map(
    tabbed.flatMap((line) => [sanitize(line), sanitizeOutput(line)].map((drawn) => [drawn, line])),
  );
  return text.replace(/.+/g, (line) => written.get(line) ?? line);
}

/** The selected text as it was written. */
export function selectedText(selection: Selection): string {
  const { surface } = selection;
  const rows: SelectedRow[] = [];
  const blocks = new Set<number>();
  for (let at: Position | undefined = ends(selection)[0]; at; at = surface.beside(at, 1)) {
    const columns = span(selection, at);
    if (!columns) break;
    rows.push({ row: surface.rowAt(at), ...columns });
    blocks.add(at.index);
  }
  return withTabs(
    unwrap(rows),
    [...blocks].flatMap((index) => surface.sources(index)),
  );
}
