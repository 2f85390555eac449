/** The left button or the wheel. Cells count from 0. */
export interface MouseEvent {
  type: 'mouse';
  action: 'press' | 'drag' | 'release' | 'wheel-up' | 'wheel-down';
  x: number;
  y: number;
}

/** A report in any encoding, with the numbers that SGR would give: cells count from 1. */
export interface MouseReport {
  code: number;
  column: number;
  row: number;
  /** Only SGR says which button was let go. */
  released?: boolean;
}

export interface WindowSize {
  columns: number;
  rows: number;
}

export const OLD_REPORT_START = '\x1b[M';
/** The older encodings add this to a number, to keep it out of the control characters. */
const OFFSET = 32;
const MODIFIER_BITS = 0b11100;
const ANY_BUTTON_RELEASED = 3;
const ACTIONS: Record<number, MouseEvent['action']> = { 0: 'press', 32: 'drag', 64: 'wheel-up', 65: 'wheel-down' };

export function mouseEvent({ code, column, row, released }: MouseReport, leftIsDown: boolean): MouseEvent | undefined {
  const button = code & ~MODIFIER_BITS;
  const letGo = released ? button === 0 : button === ANY_BUTTON_RELEASED && leftIsDown;
  const action = letGo ? 'release' : ACTIONS[button];
  // A cell too far out for one byte is sent as 0, or wraps around. The wheel needs no cell.
  if (!action || (action === 'press' && (column < 1 || row < 1))) return undefined;
  return { type: 'mouse', action, x: Math.max(0, column - 1), y: Math.max(0, row - 1) };
}

/** A control sequence as an SGR (1006) or urxvt (1015) report, if it is one. */
export function decimalReport(parameters: string, final: string): MouseReport | undefined {
  const [, sgr, code, column, row] = /^(<?)(\d+);(\d+);(\d+)$/.exec(parameters) ?? [];
  if (!code || !(final === 'M' || (sgr && final === 'm'))) return undefined;
  return { code: Number(code) - (sgr ? 0 : OFFSET), column: Number(column), row: Number(row), released: final === 'm' };
}

/** `report` is missing when the next sequence cut this one short. */
interface Reading {
  length: number;
  report?: MouseReport;
}

/**
 * Reads `ESC [ M` and three numbers, each a byte (X10) or a UTF-8 character (1005); undefined until more comes.
 * Some bytes read both ways. The longer reading wins, since the shorter could leave a byte over to be taken for a key.
 */
export function readOldReport(bytes: string): Reading | undefined {
  const body = bytes.slice(OLD_REPORT_START.length, OLD_REPORT_START.length + 6);
  const cut = body.slice(0, 4).indexOf('\x1b[');
  if (cut >= 0) return { length: OLD_REPORT_START.length + cut };
  if (body.length < 3 || (body.length === 3 && body.endsWith('\x1b'))) return undefined;
  const characters = body.match(/[\xc2-\xdf][\x80-\xbf]|./gs)?.slice(0, 3) ?? [];
  const wide = characters.some((character) => character.length === 2);
  const valid = characters.every((character) => /^([\0 -\x7f]|..)$/s.test(character));
  if (valid && characters.length === 3) return reading(characters);
  const endsMidCharacter = /^([\0 -\x7f]|[\xc2-\xdf][\x80-\xbf]){0,2}[\xc2-\xdf]$/.test(body);
  return (wide && valid) || endsMidCharacter ? undefined : reading([...body.slice(0, 3)]);
}

/** After a silence: the X10 reading of three bytes that could go on, unless only UTF-8 puts them in the window. */
export function settleOldReport(bytes: string, { columns, rows }: WindowSize): Reading | undefined {
  const body = bytes.slice(OLD_REPORT_START.length);
  if (body.length !== 3) return undefined;
  const fits = ({ column, row }: MouseReport): boolean => column <= columns && row <= rows;
  const asBytes = reading([...body]);
  const asUtf8 = reading(body.replace(/[\xc2-\xdf]$/, '$&\x80').match(/[\xc2-\xdf][\x80-\xbf]|./gs) ?? []);
  return fits(asUtf8.report) && !fits(asBytes.report) ? undefined : asBytes;
}

function reading(characters: string[]): Required<Reading> {
  const [code = 0, column = 0, row = 0] = characters.map(
    (bytes) => (bytes.length === 1 ? bytes : Buffer.from(bytes, 'latin1').toString()).charCodeAt(0) - OFFSET,
  );
  return { length: OLD_REPORT_START.length + characters.join('').length, report: { code, column, row } };
}
