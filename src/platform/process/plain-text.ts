import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';

/** A line that has not ended is passed on at this length, so that memory does not grow. */
const MAX_OPEN_LINE = 64 * 1024;

function lastState(line: string): string {
  return line.split('\r').findLast((state) => state.trim()) ?? '';
}

/** Output without colour codes, and each line that was redrawn after a `\r` as it was last drawn. */
export function plainText(output: string): string {
  const text = /[\x1b\x9b]/.test(output) ? stripVTControlCharacters(output) : output;
  if (!text.includes('\r')) return text;
  const lines = text.replaceAll('\r\n', '\n').split('\n');
  return lines.map((line) => (line.includes('\r') ? lastState(line) : line)).join('\n');
}

/** `plainText` for a stream. A line is held back until it ends, since it may yet be redrawn. */
export class PlainTextStream {
  readonly #decoder = new StringDecoder();
  readonly #send: (text: string) => void;
  #open = '';

  constructor(send: (text: string) => void) {
    this.#send = send;
  }

  /** The line that has not ended, as it stands. */
  get pending(): string {
    return plainText(this.#open);
  }

  write(chunk: Buffer): void {
    const text = this.#decoder.write(chunk);
    const end = text.lastIndexOf('\n') + 1;
    if (end > 0) this.#send(plainText(this.#open + text.slice(0, end)));
    this.#open = end > 0 ? text.slice(end) : this.#open + text;
    if (this.#open.length <= MAX_OPEN_LINE) return;
    const redrawn = this.#open.trimEnd().lastIndexOf('\r');
    if (redrawn > 0) this.#open = this.#open.slice(redrawn);
    else this.flush();
  }

  /** Sends the line that has not ended. */
  flush(): void {
    if (this.#open) this.#send(this.pending);
    this.#open = '';
  }
}
