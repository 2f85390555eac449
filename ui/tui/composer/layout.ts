import { graphemeEnd, widthOf } from '../../text/width.ts';
import { CARET } from '../components/lines.tsx';
import { type Editor, moveTo } from '../input/editor.ts';

/** One row on the screen: the text from `start` up to `end`, without its line break. */
export interface Row {
  start: number;
  end: number;
}

/** How a grapheme is drawn. Printable ASCII must be drawn as itself. */
export type Glyph = (grapheme: string) => string;

interface Cell {
  index: number;
  drawn: string;
}

export function plainGlyph(grapheme: string): string {
  return grapheme === '\t' ? '    ' : grapheme;
}

function cellsOf(text: string, { start, end }: Row, glyph: Glyph): Cell[] {
  const cells: Cell[] = [];
  for (let index = start; index < end; ) {
    const next = graphemeEnd(text, index);
    cells.push({ index, drawn: glyph(text.slice(index, next)) });
    index = next;
  }
  return cells;
}

function widthBetween(text: string, row: Row, glyph: Glyph): number {
  return cellsOf(text, row, glyph).reduce((sum, { drawn }) => sum + widthOf(drawn), 0);
}

/** Wraps after spaces. The last column is kept for the caret, or for the space that ends a row. */
export function layOut(text: string, width: number, glyph: Glyph): Row[] {
  const rows: Row[] = [];
  let [start, wordStart, used] = [0, 0, 0];
  const breakAt = (end: number, next: number): void => {
    rows.push({ start, end });
    [start, used] = [next, 0];
  };
  for (let index = 0, next = 0; index < text.length; index = next) {
    next = graphemeEnd(text, index);
    const grapheme = text.slice(index, next);
    const isAscii = grapheme.length === 1 && grapheme >= ' ' && grapheme <= '~';
    const size = isAscii ? 1 : widthOf(glyph(grapheme));
    if (grapheme === '\n') breakAt(index, next);
    else if (grapheme === ' ' && used + size >= width) breakAt(next, next);
    else {
      while (used + size >= width && index > start) {
        const cut = wordStart > start ? wordStart : index;
        breakAt(cut, cut);
        used = widthBetween(text, { start, end: index }, glyph);
      }
      used += size;
      if (grapheme === ' ' || size > 1) wordStart = next;
    }
  }
  rows.push({ start, end: text.length });
  return rows;
}

export function rowOf(rows: readonly Row[], cursor: number): number {
  return rows.findLastIndex((row) => row.start <= cursor);
}

/** The row's text, with the caret in it when a cursor is given. */
export function drawRow(text: string, row: Row, glyph: Glyph, cursor?: number): string {
  const cells = cellsOf(text, row, glyph);
  const drawn = cells.map((cell) => cell.drawn);
  if (cursor !== undefined) drawn.splice(cells.filter((cell) => cell.index < cursor).length, 0, CARET);
  return drawn.join('');
}

/** Moves the cursor one row up or down, keeping its column; undefined when there is no such row. */
export function moveByRow(editor: Editor, rows: readonly Row[], step: -1 | 1, glyph: Glyph): Editor | undefined {
  const at = rowOf(rows, editor.cursor);
  const [from, to] = [rows[at], rows[at + step]];
  if (!from || !to) return undefined;
  const goal = editor.goal ?? widthBetween(editor.text, { start: from.start, end: editor.cursor }, glyph);
  const cells = cellsOf(editor.text, to, glyph);
  let column = 0;
  const under = cells.find(({ drawn }) => {
    column += widthOf(drawn);
    return column > goal;
  });
  // The end of a wrapped row is the start of the next one.
  const last = rows[at + step + 1]?.start === to.end ? cells.at(-1)?.index : undefined;
  return { ...moveTo(editor, under?.index ?? last ?? to.end), goal };
}
