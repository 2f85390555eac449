import { resolveMarks } from '../text/marks.ts';
import { Pen, sgrEnd } from '../text/pen.ts';
import { graphemeEnd, graphemeWidth, widthOf } from '../text/width.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Frame {
  /** One styled line for each row of the screen, none wider than `columns`. */
  rows: string[];
  columns: number;
  /** How many rows at the top scroll together. */
  scrolling: number;
  /** Where the paths of links start from. */
  folder?: string;
  /** Absent hides the cursor. */
  cursor?: Point;
}

/** Moving rows must save redrawing more than this many. */
const WORTH_SCROLLING = 2;
/** Fewer spaces than this are shorter than the codes that stand for them. */
const WORTH_ERASING = 5;
const TINT_ENDS = '\x1b[49m';
/** Terminals disagree about the width of what lies past this, so nothing after it is addressed by column. */
const FIRST_UNSURE_WIDTH = 0x2600;

const moveTo = (x: number, y: number): string => `\x1b[${y + 1};${x + 1}H`;

/** Turns each frame into the few bytes that change the previous one into it. */
export class Painter {
  private shown: Array<string | undefined> = [];
  private cursor: string | undefined;

  /** The screen's contents are unknown, so the next frame draws every row. */
  forget(): void {
    this.shown = [];
    this.cursor = undefined;
  }

  paint({ rows, columns, scrolling, cursor, folder = '/' }: Frame): string {
    let drawing = this.scroll(rows, scrolling);
    for (const [y, row] of rows.entries()) {
      if (row !== this.shown[y]) drawing += drawRow(this.shown[y] ?? '', row, y, columns);
    }
    this.shown = [...rows];
    const placing = cursor ? `${moveTo(cursor.x, cursor.y)}\x1b[?25h` : '';
    if (!drawing && placing === this.cursor) return '';
    this.cursor = placing;
    return `\x1b[?2026h\x1b[?25l${resolveMarks(drawing, folder)}${placing}\x1b[?2026l`;
  }

  /** Has the terminal move rows that it already shows. */
  private scroll(rows: string[], height: number): string {
    if (this.shown.length !== rows.length) return '';
    const before = this.shown.slice(0, height);
    const shift = bestShift(before, rows.slice(0, height));
    if (shift === 0) return '';
    this.shown.splice(0, height, ...before.map((_, y) => before[y + shift] ?? ''));
    // Deleting and inserting lines, unlike scrolling, never feeds the terminal's own scrollback.
    return `\x1b[1;${height}r\x1b[H\x1b[${Math.abs(shift)}${shift > 0 ? 'M' : 'L'}\x1b[r`;
  }
}

/** By how many rows the contents have moved up. */
function bestShift(before: Array<string | undefined>, after: string[]): number {
  const places = new Map(before.map((row, y) => [row, y]));
  const shifts = new Set(after.map((row, y) => (row ? (places.get(row) ?? y) - y : 0)));
  const redrawn = (shift: number): number =>
    after.filter((row, y) => row !== (y + shift >= 0 && y + shift < before.length ? before[y + shift] : '')).length;
  let best = 0;
  let fewest = redrawn(0) - WORTH_SCROLLING;
  for (const shift of shifts) {
    const count = redrawn(shift);
    if (count < fewest) [best, fewest] = [shift, count];
  }
  return best;
}

function drawRow(old: string, row: string, y: number, columns: number): string {
  const pen = new Pen();
  let index = 0;
  let column = 0;
  while (index < row.length && row.charCodeAt(index) < FIRST_UNSURE_WIDTH && column < columns - 1) {
    const styleEnd = sgrEnd(row, index);
    const end = styleEnd > index ? styleEnd : graphemeEnd(row, index);
    if (!old.startsWith(row.slice(index, end), index)) break;
    if (styleEnd > index) pen.apply(row.slice(index, end));
    else if (end === index + 1 && graphemeEnd(old, index) === end) column += graphemeWidth(row, index, end);
    else break;
    index = end;
  }
  const tail = row.slice(index);
  // In the last column the cursor stays on the character just drawn, where erasing would take it.
  const erase = column + widthOf(tail) < columns ? '\x1b[K' : '';
  return `${moveTo(column, y)}${pen.open()}${withoutPadding(tail)}\x1b[m${erase}`;
}

/**
 * Has the terminal fill in the blank end of a tinted row. One that erases without colour leaves it untinted.
 * The last space is written, since tmux takes a row to end at its last written cell.
 */
function withoutPadding(row: string): string {
  if (!row.endsWith(TINT_ENDS)) return row;
  let end = row.length - TINT_ENDS.length;
  while (row[end - 1] === ' ') end -= 1;
  const blank = row.length - TINT_ENDS.length - end - 1;
  return blank > WORTH_ERASING ? `${row.slice(0, end)}\x1b[${blank}X\x1b[${blank}C ` : row;
}
