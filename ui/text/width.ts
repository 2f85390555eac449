import { eastAsianWidth } from 'get-east-asian-width';
import { Pen, SGR, sgrEnd } from './pen.ts';

/** ASCII, Latin, and the marks and rules that Cairn itself draws: each takes one column. */
const NARROW = /^[\x20-\x7e\xa0-\u02ff\u2500-\u25ef\u2800-\u28ff•…›→↪−–✓✗]*$/;
const FIRST_COMBINING = 0x300;
const JOINS_PREVIOUS = /[\p{M}\u1160-\u11ff\u{1f1e6}-\u{1f1ff}\u{1f3fb}-\u{1f3ff}\u{e0020}-\u{e007f}]|\u200c|\u200d/uy;
const ZERO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}\u1160-\u11ff]/u;
const EMOJI_SEQUENCE = /^\p{Emoji}(?:\ufe0f|\u200d\p{Extended_Pictographic}|[\u{1f1e6}-\u{1f1ff}\u{1f3fb}-\u{1f3ff}])/u;
/** The segmenter takes time in proportion to its whole input, so it sees no more than this. */
const LONGEST_GRAPHEME = 64;

let segmenter: Intl.Segmenter | undefined;

/** Where the grapheme that starts at `index` ends. */
export function graphemeEnd(text: string, index: number): number {
  const next = index + ((text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1);
  if (next >= text.length || text.charCodeAt(next) < FIRST_COMBINING) return next;
  JOINS_PREVIOUS.lastIndex = next;
  if (!JOINS_PREVIOUS.test(text)) return next;
  segmenter ??= new Intl.Segmenter();
  const first = segmenter.segment(text.slice(index, index + LONGEST_GRAPHEME)).containing(0);
  return first ? index + first.segment.length : next;
}

export function graphemes(text: string): string[] {
  const found: string[] = [];
  for (let index = 0; index < text.length; ) {
    const end = graphemeEnd(text, index);
    found.push(text.slice(index, end));
    index = end;
  }
  return found;
}

/** The columns that the grapheme between `start` and `end` takes. */
export function graphemeWidth(text: string, start: number, end: number): number {
  const code = text.charCodeAt(start);
  if (end - start === 1 && code < FIRST_COMBINING) return code < 0x20 || (code >= 0x7f && code < 0xa0) ? 0 : 1;
  const grapheme = text.slice(start, end);
  if (grapheme.length > 1 && EMOJI_SEQUENCE.test(grapheme)) return 2;
  let width = 0;
  for (const point of grapheme) if (!ZERO_WIDTH.test(point)) width += eastAsianWidth(point.codePointAt(0) ?? 0);
  return width;
}

export function stripStyles(line: string): string {
  return line.includes('\x1b') ? line.replace(SGR, '') : line;
}

/** The columns that a line takes, whatever its styles. */
export function widthOf(text: string): number {
  const bare = stripStyles(text);
  if (NARROW.test(bare)) return bare.length;
  let width = 0;
  for (let index = 0; index < bare.length; ) {
    const end = graphemeEnd(bare, index);
    width += graphemeWidth(bare, index, end);
    index = end;
  }
  return width;
}

/** Columns `from` up to `to`, with their styles. Half of a wide character becomes a space. */
export function sliceColumns(line: string, from: number, to: number = Number.POSITIVE_INFINITY): string {
  const pen = new Pen();
  let piece = '';
  for (let index = 0, column = 0; index < line.length && column < to; ) {
    let end = sgrEnd(line, index);
    if (end > index) {
      if (piece) piece += line.slice(index, end);
      else pen.apply(line.slice(index, end));
    } else {
      end = graphemeEnd(line, index);
      const next = column + graphemeWidth(line, index, end);
      if (column >= from && next <= to) piece += line.slice(index, end);
      else if (next > from) piece += ' '.repeat(Math.max(0, Math.min(next, to) - Math.max(column, from)));
      column = next;
    }
    index = end;
  }
  return pen.draw(piece);
}

/** Gives columns `from` up to `to` a style, in place of their own. */
export function restyle(line: string, from: number, to: number, style: (text: string) => string): string {
  return sliceColumns(line, 0, from) + style(stripStyles(sliceColumns(line, from, to))) + sliceColumns(line, to);
}

/** Reverse video, which also works with no colour at all. */
export function reversed(text: string): string {
  return `\x1b[7m${text}\x1b[27m`;
}

/** Cuts a line that is too wide, and ends it with an ellipsis in the style of what it replaces. */
export function truncate(line: string, width: number): string {
  if (width < 1) return '';
  if (widthOf(line) <= width) return line;
  const kept = sliceColumns(line, 0, width - 1);
  const closing = /(?:\x1b\[[0-9;:]*m)*$/.exec(kept)?.[0] ?? '';
  return `${kept.slice(0, kept.length - closing.length)}…${closing}`;
}

/** Adds spaces up to `width`. A wider line is left as it is. */
export function pad(line: string, width: number): string {
  return Number.isFinite(width) ? line + ' '.repeat(Math.max(0, width - widthOf(line))) : line;
}
