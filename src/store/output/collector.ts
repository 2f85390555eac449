import fs from 'node:fs';
import { streamMasker } from '../../config/secrets.ts';
import { codeOf, messageOf } from '../../protocol/errors.ts';
import { type OutputCollector, SAVED_HEADING } from '../../protocol/output.ts';

/** Room for the line that marks the cut. */
const MARKER_BYTES = 80;
/** `read` cuts a longer line. */
const LONG_LINE = 2000;
/** A prompt that ends in the first letters of a key must not lose them. */
const HARMLESS_KEY_START = 3;

export interface CollectorOptions {
  maxBytes: number;
  /** How much of `maxBytes` goes to the start of a text that is cut. */
  headShare: number;
  maxFileBytes: number;
  secrets: readonly string[];
  /** Makes an empty file. */
  createFile(): { path: string; fd: number };
}

function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** Whole lines, unless that would give up more than half of the room. */
function headOf(text: string, bytes: number): string {
  const head = Buffer.from(text.slice(0, bytes))
    .toString('utf8', 0, bytes)
    .replace(/\uFFFD$/, '');
  const end = head.lastIndexOf('\n') + 1;
  return end > head.length / 2 ? head.slice(0, end) : head;
}

function tailOf(text: string, bytes: number): string {
  const tail = Buffer.from(text.slice(-bytes))
    .subarray(-bytes)
    .toString()
    .replace(/^\uFFFD{1,3}/, '');
  const start = tail.indexOf('\n') + 1;
  return start < tail.length / 2 ? tail.slice(start) : tail;
}

/** One text that has outgrown its limit. It goes to a file, and only its ends stay in memory. */
class Overflow {
  readonly #options: CollectorOptions;
  readonly #head: string;
  #tail = '';
  #newlines = 0;
  #bytes = 0;
  #file?: { path: string; fd: number };
  #trouble?: string;

  constructor(text: string, options: CollectorOptions) {
    this.#options = options;
    this.#head = text.slice(0, options.maxBytes);
    this.#attempt(() => {
      this.#file = options.createFile();
    });
    this.add(text);
  }

  add(text: string): void {
    const { maxBytes, maxFileBytes } = this.#options;
    this.#tail = (this.#tail + text.slice(-maxBytes)).slice(-maxBytes);
    this.#newlines += countNewlines(text);
    if (this.#bytes > maxFileBytes) return;
    // A NUL would make `read` and `search` take the file for binary.
    const bytes = Buffer.from(text.replaceAll('\0', '␀'));
    const { fd } = this.#file ?? {};
    if (fd !== undefined) this.#attempt(() => fs.writeFileSync(fd, bytes.subarray(0, maxFileBytes - this.#bytes)));
    this.#bytes += bytes.length;
  }

  finish(): string {
    const { fd } = this.#file ?? {};
    if (fd !== undefined) this.#attempt(() => fs.closeSync(fd));
    const { maxBytes, headShare } = this.#options;
    const heading = this.#heading();
    const room = Math.max(maxBytes - Buffer.byteLength(heading) - MARKER_BYTES, maxBytes / 2);
    const head = headOf(this.#head, Math.floor(room * headShare));
    const tail = tailOf(this.#tail, Math.floor(room * (1 - headShare)));
    const [from, to] = [countNewlines(head) + 1, this.#newlines - countNewlines(tail)];
    const marker = to > from ? `lines ${from} to ${to} left out` : `left out from line ${from}`;
    return `${heading}\n${head.replace(/\n$/, '')}\n[… ${marker} …]\n${tail}`;
  }

  /** It comes first, where it outlasts the shortening of old results. */
  #heading(): string {
    const { maxFileBytes } = this.#options;
    if (!this.#file || this.#trouble) return `[Too long to show, and it could not be saved: ${this.#trouble}]`;
    const part = this.#bytes > maxFileBytes ? `Its first ${maxFileBytes / 2 ** 20} MB are` : 'All of it is';
    const hasLongLines = [this.#head, this.#tail].some((text) => text.split('\n').some((l) => l.length > LONG_LINE));
    const advice = hasLongLines ? 'search or read cut its long lines; grep -o does not' : 'search or read it';
    return `${SAVED_HEADING} ${part} in ${this.#file.path} (${advice})]`;
  }

  #attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#trouble ??= codeOf(error) ?? messageOf(error);
    }
  }
}

export function createCollector(options: CollectorOptions): OutputCollector {
  // Text is masked before it is cut, or half a key could be left.
  const mask = streamMasker(options.secrets, HARMLESS_KEY_START);
  let held = '';
  let heldBytes = 0;
  let overflow: Overflow | undefined;

  function keep(text: string): void {
    if (overflow) {
      overflow.add(text);
      return;
    }
    held += text;
    heldBytes += Buffer.byteLength(text);
    if (heldBytes > options.maxBytes) overflow = new Overflow(held, options);
  }

  return {
    add: (text) => keep(mask(text)),
    take(more = false) {
      if (!more) keep(mask('', true));
      const text = overflow?.finish() ?? held;
      [held, heldBytes, overflow] = ['', 0, undefined];
      return text;
    },
  };
}
