import { MARKS } from './marks.ts';
import { Pen, sgrEnd } from './pen.ts';
import type { Theme } from './theme.ts';
import { graphemeEnd, graphemeWidth, widthOf } from './width.ts';

const SPACE = 0x20;
/** Below this length it is quicker to measure a line first, in case it needs no break. */
const SHORT_LINE = 1000;
const CLOSING_PUNCTUATION = '、。，．：；！？）」』】';

/** Where the row that starts at `start` ends. It always takes something, so that wrapping ends. */
function rowEnd(line: string, start: number, width: number, atWords: boolean): number {
  let column = 0;
  let lastBreak = start;
  let inWord = false;
  for (let index = start; index < line.length; ) {
    let end = sgrEnd(line, index);
    if (end === index) {
      end = graphemeEnd(line, index);
      const size = graphemeWidth(line, index, end);
      const space = line.charCodeAt(index) === SPACE;
      if (atWords && inWord && (space || (size > 1 && !CLOSING_PUNCTUATION.includes(line.charAt(index))))) {
        lastBreak = index;
      }
      if (column + size > width && column > 0) return lastBreak > start ? lastBreak : index;
      inWord = !space;
      column += size;
    }
    index = end;
  }
  return line.length;
}

/** Skips the spaces at a break, and keeps the styles among them. */
function skipSpaces(line: string, start: number, pen: Pen): number {
  for (let index = start; ; ) {
    const end = sgrEnd(line, index);
    if (end > index) pen.apply(line.slice(index, end));
    else if (line.charCodeAt(index) !== SPACE) return index;
    index = Math.max(end, index + 1);
  }
}

/** With an `opening`, each row says how it follows the one above, and that mark starts a line's first. */
function breakLines(styled: string, width: number, atWords: boolean, opening?: string): string[] {
  const pen = new Pen();
  const rows: string[] = [];
  for (const line of styled.split('\n')) {
    const fits = line.length < SHORT_LINE && widthOf(line) <= width;
    let [start, mark] = [0, opening];
    do {
      const end = fits ? line.length : rowEnd(line, start, width, atWords);
      const row = pen.draw(line.slice(start, end));
      rows.push(mark ? mark + row + MARKS.end : row);
      start = atWords ? skipSpaces(line, end, pen) : end;
      if (mark !== undefined) mark = line.slice(end, start).includes(' ') ? MARKS.spaced : MARKS.joined;
    } while (start < line.length);
  }
  return rows;
}

/** As `wrap`, and a selection copies each line whole again, with whatever is put before it, such as a bullet. */
export function wrapProse(styled: string, width: number, { painted }: Theme): string[] {
  return breakLines(styled, width, true, painted ? '' : undefined);
}

/** As `hardWrap`, or `atWords` as `wrap`, and a selection copies only the text itself. */
export function wrapVerbatim(styled: string, width: number, { painted }: Theme, atWords: boolean = false): string[] {
  return breakLines(styled, width, atWords, painted ? MARKS.text : undefined);
}

/** Wraps at spaces and between wide characters, and breaks a word that is longer than a line. */
export function wrap(styled: string, width: number): string[] {
  return breakLines(styled, width, true);
}

/** Wraps at the last column and keeps every space, as code needs. */
export function hardWrap(styled: string, width: number): string[] {
  return breakLines(styled, width, false);
}

/** Puts `first` before the first line, and `rest` (by default as many spaces) before the others. */
export function hang(lines: string[], first: string, rest: string = ' '.repeat(widthOf(first))): string[] {
  return lines.map((line, index) => {
    const prefix = index === 0 ? first : rest;
    return line ? prefix + line : prefix.trimEnd();
  });
}
