import { Pen, SGR } from './pen.ts';
import { stripStyles, widthOf } from './width.ts';

const TAB_STOP = 4;
const OUTPUT_TAB_STOP = 8;
/** A string sequence with no terminator ends with its line, so that it cannot hide what follows. */
const ESCAPES =
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*(?:[@-~]|$)|(?:\x1b[\]PX^_]|[\x90\x9d])[^\x07\x1b\x9c\n]*(?:\x07|\x9c|\x1b\\)?|\x1b[ -/]*[0-~]?/g;
const CONTROLS = /[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]/g;
/** No real style has a number past 255, and the screen's own marks do. */
const WHOLE_SGR = /^\x1b\[(?!.*(?:[3-9]\d\d|[1-9]\d{3}))[0-9;:]{0,64}m$/;
const INVISIBLE = /[^\P{Cc}\n\t]|[\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]|[^\P{Zs} ]/gu;

function expandTabs(line: string, stop: number): string {
  let column = 0;
  return line.replace(/([^\t]*)(\t|$)/g, (_match: string, before: string, tab: string): string => {
    column += widthOf(before);
    const gap = tab ? stop - (column % stop) : 0;
    column += gap;
    return before + ' '.repeat(gap);
  });
}

/** Of a line that redraws itself after each carriage return, the last drawing. */
function lastDrawing(line: string): string {
  const drawings = line.split('\r');
  const last = drawings.findLastIndex((drawing) => stripStyles(drawing) !== '');
  return drawings.map((drawing, index) => (index === last ? drawing : (drawing.match(SGR) ?? []).join(''))).join('');
}

function settle(text: string, tabStop: number): string {
  const clean = text.replace(CONTROLS, '').toWellFormed();
  if (!/[\r\t]/.test(clean)) return clean;
  return clean
    .split('\n')
    .map((line) => expandTabs(lastDrawing(line), tabStop))
    .join('\n');
}

/** Outside text made safe for a terminal: line feeds are the only control characters left. */
export function sanitize(text: string): string {
  return settle(text.replace(ESCAPES, ''), TAB_STOP);
}

/** As `sanitize`, for a place that has one line. */
export function sanitizeLine(text: string): string {
  return sanitize(text)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
    .join(' ');
}

/** As `sanitize`, but keeps colour and emphasis, and ends them where the text ends. */
export function sanitizeOutput(text: string): string {
  const pen = new Pen();
  const coloured = text.replace(ESCAPES, (sequence: string): string => {
    if (!WHOLE_SGR.test(sequence)) return '';
    const closing = pen.close();
    pen.apply(sequence);
    return closing + pen.open();
  });
  return settle(coloured, OUTPUT_TAB_STOP) + pen.close();
}

function nameOf(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  if (code < 0x20) return String.fromCodePoint(0x2400 + code);
  return `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
}

/** Text for approval: nothing is dropped, and what would be invisible is spelt out, as ␛ or <U+202E>. */
export function reveal(text: string): string {
  return settle(text.replace(INVISIBLE, nameOf), TAB_STOP);
}
