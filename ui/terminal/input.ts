import { ALT, CODE_KEYS, CTRL, keyName, LETTER_KEYS, SHIFT, TILDE_KEYS } from './key-names.ts';
import { latinByPosition } from './layouts.ts';
import {
  decimalReport,
  type MouseEvent,
  type MouseReport,
  mouseEvent,
  OLD_REPORT_START,
  readOldReport,
  settleOldReport,
  type WindowSize,
} from './mouse-report.ts';

export type InputEvent =
  /** `name` is `enter`, `shift+tab`, `ctrl+s`, `alt+b`…, with modifiers in the order ctrl+alt+shift. */
  | { type: 'key'; name: string }
  /** One typed code point, a space too; a joined emoji arrives as several. */
  | { type: 'text'; text: string }
  /** Line endings are LF. Nothing else is cleaned. */
  | { type: 'paste'; text: string }
  | MouseEvent
  | { type: 'focus'; focused: boolean };

/** A reply is the body of an OSC or DCS string that the terminal sent in answer to a query. */
export type Decoded = InputEvent | { type: 'reply'; text: string };

interface Step {
  length: number;
  event?: Decoded;
  report?: MouseReport;
}

const ESC = '\x1b';
const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
const LONGEST_TYPED_RUN = 200;
const KEYPAD_START = 57399;
const KEYPAD_TEXT = '0123456789./*-+';

/** Esc, or Alt with a key whose bytes also open a sequence. Only a silence tells which was meant. */
const KEY_OR_OPENING = /^\x1b+$|^\x1b\x1b?\[$|^\x1b[O\]PX^_]$/;
/** OSC, DCS, SOS, PM and APC. */
const STRING_START = /^\x1b[\]PX^_]/;
const UTF8_CHARACTER = /^([\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3})/;
const UTF8_UNFINISHED = /^[\xc2-\xf4][\x80-\xbf]{0,2}$/;

const KEY_WAIT_MS = 30;
const SEQUENCE_WAIT_MS = 500;
const LONG_WAIT_MS = 5000;

/**
 * Turns what a terminal sends into events, however it is split across reads. A sequence that it does not know is
 * dropped whole, since any byte of it could answer a question. Bytes are held one to a character, as Latin-1, because
 * an old mouse report is not UTF-8.
 */
export class InputDecoder {
  private readonly window: WindowSize;
  private pending = '';
  private pasted: string | undefined;
  /** What the last `flush` took for a key or gave up on, in case the rest of its sequence is only late. */
  private flushed = '';
  private leftIsDown = false;

  /** `window` is read at each use. */
  constructor(window: WindowSize = { columns: 80, rows: 24 }) {
    this.window = window;
  }

  feed(bytes: Uint8Array): Decoded[] {
    this.pending += Buffer.from(bytes).toString('latin1');
    if (this.awaitsLateRest) return [];
    if (this.flushed && isLateRest(this.flushed, this.pending)) this.pending = this.flushed + this.pending;
    this.flushed = '';
    return this.drain();
  }

  /** How long a silence to wait for before calling `flush`; undefined when a silence would change nothing. */
  get patienceMs(): number | undefined {
    const { pending } = this;
    if (this.pasted !== undefined) return LONG_WAIT_MS;
    if (!pending) return this.flushed ? LONG_WAIT_MS : undefined;
    if (KEY_OR_OPENING.test(pending)) return /[[O]$/.test(pending) ? SEQUENCE_WAIT_MS : KEY_WAIT_MS;
    if (STRING_START.test(pending)) return LONG_WAIT_MS;
    return this.awaitsLateRest || this.settledReport() ? SEQUENCE_WAIT_MS : undefined;
  }

  /**
   * After a silence: a lone Esc is the key, and a paste that never ended is still a paste. Half a control sequence or
   * mouse report goes on waiting, which costs a few keystrokes at worst.
   */
  flush(): Decoded[] {
    const { pending, pasted, awaitsLateRest } = this;
    this.flushed = '';
    if (awaitsLateRest) return this.drain();
    if (pasted !== undefined) {
      this.reset();
      return [paste(utf8(pasted + pending))];
    }
    const report = this.settledReport();
    if (report) return this.take(report);
    if (!KEY_OR_OPENING.test(pending) && !STRING_START.test(pending)) return [];
    this.pending = '';
    this.flushed = pending.replace(/^\x1b+/, ESC);
    if (/^\x1b+$/.test(pending)) return [...pending].map(() => key('escape', 0));
    const event = pending.length === 2 ? legacyKey(pending.charCodeAt(1), ALT) : undefined;
    return event ? [event] : [];
  }

  /** Forgets whatever is unfinished. */
  reset(): void {
    this.pending = '';
    this.flushed = '';
    this.pasted = undefined;
  }

  /** A bracket soon after Esc is held until the next byte shows whether it was typed. */
  private get awaitsLateRest(): boolean {
    return this.flushed === ESC && this.pending === '[';
  }

  private settledReport(): Step | undefined {
    return this.pending.startsWith(OLD_REPORT_START) ? settleOldReport(this.pending, this.window) : undefined;
  }

  private drain(): Decoded[] {
    const events: Decoded[] = [];
    while (this.pending) {
      const step = this.pasted === undefined ? this.nextStep() : this.pasteStep(this.pasted);
      if (!step) break;
      events.push(...this.take(step));
    }
    return events;
  }

  private take({ length, event, report }: Step): Decoded[] {
    this.pending = this.pending.slice(length);
    const taken = report ? mouseEvent(report, this.leftIsDown) : event;
    if (taken?.type === 'mouse' && !taken.action.startsWith('wheel')) this.leftIsDown = taken.action !== 'release';
    return taken ? [taken] : [];
  }

  private nextStep(): Step | undefined {
    if (!this.pending.startsWith(PASTE_START)) return decodeStep(this.pending);
    this.pasted = '';
    return { length: PASTE_START.length };
  }

  private pasteStep(pasted: string): Step | undefined {
    const end = this.pending.indexOf(PASTE_END);
    if (end >= 0) {
      this.pasted = undefined;
      return { length: end + PASTE_END.length, event: paste(utf8(pasted + this.pending.slice(0, end))) };
    }
    // The last few characters may be the start of the end marker.
    const length = this.pending.length - PASTE_END.length;
    if (length <= 0) return undefined;
    this.pasted = pasted + this.pending.slice(0, length);
    return { length };
  }
}

/** More text at once than anyone types is an unbracketed paste, which must not cost a render for each character. */
export function joinBursts(events: InputEvent[]): InputEvent[] {
  const runs: InputEvent[][] = [];
  for (const event of events) {
    const run = runs.at(-1);
    if (event.type === 'text' && run?.[0]?.type === 'text') run.push(event);
    else runs.push([event]);
  }
  return runs.flatMap((run) =>
    run.length > LONGEST_TYPED_RUN
      ? paste(run.map((event) => (event.type === 'text' ? event.text : '')).join(''))
      : run,
  );
}

/** Whether a read goes on from an opening that was flushed. It must look like a terminal's, and not like typing. */
function isLateRest(opening: string, read: string): boolean {
  const whole = opening + read;
  if (STRING_START.test(whole))
    return (
      /^[^\x1b]+(\x07|\x1b\\)/.test(read) || (opening.length <= 2 && /^\x1b(\]\d+;|P[\d>!][$+|]|_G\w=)/.test(whole))
    );
  if (opening === '\x1b[') return /^[\d<=>?A-Z[]/.test(read);
  return /^\x1b(\[(M|[<=>?]|\d+;|200~)|(\[\[?|O)(\d*[A-Z~]|\d+[a-z])(\x1b|$))/.test(whole);
}

function utf8(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

function paste(text: string): InputEvent {
  return { type: 'paste', text: text.replace(/\r\n?/g, '\n') };
}

function key(base: string, modifiers: number): InputEvent {
  return { type: 'key', name: keyName(base, modifiers) };
}

/** The first event in the bytes; undefined when they stop in the middle of it. */
function decodeStep(bytes: string): Step | undefined {
  if (bytes[0] !== ESC) return characterStep(bytes, 0, 0);
  if (/^\x1b(\x1b\[?)?$/.test(bytes)) return undefined;
  if (bytes.startsWith(OLD_REPORT_START)) return readOldReport(bytes);
  if (bytes[1] === '[') return controlSequenceStep(bytes);
  if (bytes[1] === 'O') return singleShiftStep(bytes);
  if (STRING_START.test(bytes)) return stringStep(bytes);
  if (bytes[1] !== ESC) return characterStep(bytes, 1, ALT);
  // Some terminals send Alt with an arrow as Esc and then the arrow.
  const arrow = /^\x1b\x1b\[[A-D]/.test(bytes) ? LETTER_KEYS[bytes.charAt(3)] : undefined;
  return arrow ? { length: 4, event: key(arrow, ALT) } : { length: 1, event: key('escape', 0) };
}

function characterStep(bytes: string, at: number, modifiers: number): Step | undefined {
  const start = bytes.slice(at, at + 4);
  const whole = UTF8_CHARACTER.exec(start)?.[0];
  if (!whole && UTF8_UNFINISHED.test(start)) return undefined;
  const character = whole ?? start.charAt(0);
  return { length: at + character.length, event: legacyKey(utf8(character).codePointAt(0) ?? 0, modifiers) };
}

/** Ctrl+C or another sequence ends a string too, so that one with no end cannot hold the keyboard. */
function stringStep(bytes: string): Step | undefined {
  const end = /\x07|\x1b\\|(?=\x03|\x1b[^\\])/.exec(bytes.slice(2));
  if (!end) return undefined;
  const length = 2 + end.index + end[0].length;
  if (!end[0]) return { length, event: end.index === 0 ? legacyKey(bytes.charCodeAt(1), ALT) : undefined };
  const isReply = bytes[1] === ']' || bytes[1] === 'P';
  return { length, event: isReply ? { type: 'reply', text: utf8(bytes.slice(2, 2 + end.index)) } : undefined };
}

/** SS3. Some terminals put a modifier before its letter, with or without `1;`. */
function singleShiftStep(bytes: string): Step | undefined {
  const [whole = '', parameters = '', final] = /^\x1bO([\d;]*)([ -~])?/.exec(bytes) ?? [];
  const { length } = whole;
  if (!final && length === bytes.length) return undefined;
  if (!final) return { length, event: parameters ? undefined : key('o', ALT | SHIFT) };
  if (whole === '\x1bOM') return { length, event: key('enter', 0) };
  if (!parameters) return { length, event: LETTER_KEYS[final] ? key(LETTER_KEYS[final], 0) : undefined };
  return {
    length,
    event: LETTER_KEYS[final] ? controlSequence(parameters.replace(/^\d+$/, '1;$&'), final) : undefined,
  };
}

function controlSequenceStep(bytes: string): Step | undefined {
  // Two break the grammar: the Linux console's function keys go on after a final `[`, and rxvt ends a key with `$`.
  const irregular = /^\x1b\[(\[[ -~]?|\d+\$)/.exec(bytes)?.[0];
  if (irregular) return bytes === '\x1b[[' ? undefined : { length: irregular.length };
  const [whole = '', parameters = '', final] = /^\x1b\[([ -?]*)([@-~])?/.exec(bytes) ?? [];
  const { length } = whole;
  if (final) return { length, report: decimalReport(parameters, final), event: controlSequence(parameters, final) };
  return length === bytes.length ? undefined : { length };
}

function controlSequence(parameters: string, final: string): InputEvent | undefined {
  if (!/^[\d;:]*$/.test(parameters)) return undefined;
  if (!parameters && (final === 'I' || final === 'O')) return { type: 'focus', focused: final === 'I' };
  const [[code = 1, , layoutCode] = [], [held = 1] = [], [otherCode] = []] = parameters
    .split(';')
    .map((field) => field.split(':').map((digits) => (digits ? Number(digits) : undefined)));
  // Caps Lock and Num Lock do not count; a key held with Super is the terminal's business.
  const modifiers = (held - 1) & 0b111111;
  if (modifiers > (CTRL | ALT | SHIFT)) return undefined;
  // Ctrl+C must work on a Cyrillic layout too, so a chord goes by the key's place.
  const placed = (typed: number): number =>
    modifiers & CTRL && typed > 127 ? (layoutCode ?? latinByPosition(typed)) : typed;
  if (final === 'u') return codeKey(placed(code), modifiers);
  if (final === '~' && code === 27 && otherCode) return codeKey(placed(otherCode), modifiers);
  if (otherCode !== undefined) return undefined;
  if (final === '~') return TILDE_KEYS[code] ? key(TILDE_KEYS[code], modifiers) : undefined;
  // Other numbers before a letter make a report, such as the cursor's position. A plain F3 never comes this way.
  if (code !== 1 || (final === 'R' && (!modifiers || held > 8))) return undefined;
  if (final === 'Z') return key('tab', SHIFT);
  return LETTER_KEYS[final] ? key(LETTER_KEYS[final], modifiers) : undefined;
}

/** A byte below 32 is Ctrl with the character 64 above it. */
function legacyKey(code: number, modifiers: number): InputEvent | undefined {
  if (code >= 32 || CODE_KEYS[code]) return codeKey(code, modifiers);
  return key(code === 0 ? 'space' : String.fromCharCode(code + 64).toLowerCase(), modifiers | CTRL);
}

function codeKey(code: number, modifiers: number): InputEvent | undefined {
  const named = CODE_KEYS[code];
  if (named) return key(named, modifiers);
  const isControl = code < 32 || (code >= 0x80 && code < 0xa0);
  const isOtherFunctionKey = code >= 57344 && code <= 57454 && !KEYPAD_TEXT[code - KEYPAD_START];
  if (isControl || isOtherFunctionKey || code > 0x10ffff) return undefined;
  const character = KEYPAD_TEXT[code - KEYPAD_START] ?? String.fromCodePoint(code);
  if (!(modifiers & (CTRL | ALT))) return { type: 'text', text: modifiers ? character.toUpperCase() : character };
  const lower = character.toLowerCase();
  return key(character === ' ' ? 'space' : lower, lower === character ? modifiers : modifiers | SHIFT);
}
