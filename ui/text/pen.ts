import { LINK_CLOSES, LINK_OPENS } from './marks.ts';

const ESC = 0x1b;
export const SGR = /\x1b\[[0-9;:]*m/g;
const SGR_HERE = /\x1b\[[0-9;:]*m/y;

/** Where the SGR code that starts at `index` ends; `index` itself when none starts there. */
export function sgrEnd(text: string, index: number): number {
  if (text.charCodeAt(index) !== ESC) return index;
  SGR_HERE.lastIndex = index;
  return SGR_HERE.test(text) ? SGR_HERE.lastIndex : index;
}

const ATTRIBUTE_CLOSERS: Record<number, number> = {
  1: 22,
  2: 22,
  3: 23,
  4: 24,
  7: 27,
  9: 29,
  [LINK_OPENS]: LINK_CLOSES,
};

function closerOf(code: number): number | undefined {
  if ((code >= 30 && code <= 38) || (code >= 90 && code <= 97)) return 39;
  if ((code >= 40 && code <= 48) || (code >= 100 && code <= 107)) return 49;
  return ATTRIBUTE_CLOSERS[code];
}

/** Starts a style, or without an `opener` ends one. */
interface Change {
  closer: number;
  opener?: string;
}

function parse(sgr: string): Change[] {
  const changes: Change[] = [];
  const parts = sgr.slice(2, -1).split(';');
  while (parts.length > 0) {
    const first = parts[0] ?? '';
    const code = first === '4:0' ? 24 : Number.parseInt(first || '0', 10);
    const extended = first === '38' || first === '48' || first === '58';
    const parameters = parts.splice(0, extended ? (parts[1] === '5' ? 3 : 5) : 1).join(';');
    const closer = closerOf(code);
    changes.push(closer ? { closer, opener: `\x1b[${parameters}m` } : { closer: code });
  }
  return changes;
}

const MAX_PARSED = 256;
const parsed = new Map<string, Change[]>();

/** The same few codes come again and again, and parsing them would be most of the cost of wrapping. */
function changesOf(sgr: string): Change[] {
  let changes = parsed.get(sgr);
  if (changes) return changes;
  if (parsed.size >= MAX_PARSED) parsed.clear();
  changes = parse(sgr);
  parsed.set(sgr, changes);
  return changes;
}

/** The styles in force at a point in styled text. It ignores blinking, concealing and other rare ones. */
export class Pen {
  /** Each style's code, by the code that ends it. */
  readonly #styles = new Map<number, string>();

  apply(sgr: string): void {
    for (const { closer, opener } of changesOf(sgr)) {
      if (opener) this.#styles.set(closer, opener);
      else if (closer === 0) this.#styles.clear();
      else this.#styles.delete(closer);
    }
  }

  /** The codes that put these styles in force. */
  open(): string {
    let codes = '';
    for (const opener of this.#styles.values()) codes += opener;
    return codes;
  }

  /** The codes that end these styles and no others, so that a line can sit inside another style. */
  close(): string {
    let codes = '';
    for (const closer of this.#styles.keys()) codes += `\x1b[${closer}m`;
    return codes;
  }

  /** A piece of a longer text as a line that stands alone. The pen moves on to the piece's end. */
  draw(piece: string): string {
    const opening = this.open();
    if (piece.includes('\x1b')) for (const sgr of piece.match(SGR) ?? []) this.apply(sgr);
    return piece && opening + piece + this.close();
  }
}
