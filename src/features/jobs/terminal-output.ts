import xterm, { type IBuffer, type IMarker } from '@xterm/headless';
import { CairnError } from '../../protocol/errors.ts';
import type { TerminalLink, TerminalOptions } from '../../protocol/workspace.ts';
import type { FullScreen, JobOutput } from './output.ts';

const COLUMNS = 100;
const ROWS = 30;
/** Rows are collected after each piece of output, so no piece may scroll more of them than are kept. */
const PIECE_BYTES = 1024;
const SCROLLBACK = 2000;
const RECENT_ROWS = 500;
const MAX_BACKLOG_BYTES = 128 * 1024;

/** A row ends in a line feed unless it wraps onto the next. */
function rowsOf(buffer: IBuffer, from: number, to: number): string[] {
  return Array.from({ length: Math.max(0, to - from) }, (_, offset) => {
    const text = buffer.getLine(from + offset)?.translateToString(true) ?? '';
    return buffer.getLine(from + offset + 1)?.isWrapped ? text : `${text}\n`;
  });
}

/** Reads a job through a terminal emulator, so that what is redrawn or erased is given as a person would see it. */
export class TerminalOutput implements JobOutput {
  readonly options: TerminalOptions = {
    columns: COLUMNS,
    rows: ROWS,
    connect: (link) => {
      this.#link = link;
    },
  };
  readonly #terminal = new xterm.Terminal({
    cols: COLUMNS,
    rows: ROWS,
    scrollback: SCROLLBACK,
    allowProposedApi: true,
    logLevel: 'off',
  });
  readonly #send: (text: string) => void;
  #link?: TerminalLink;
  #backlog = 0;
  /** The last row that has scrolled away and been sent, and how many followed it while no marker could be set. */
  #marker?: IMarker;
  #pastMarker = 0;
  /** The rows at the top of the screen that have been sent, as they were then. */
  #sent: string[] = [];

  constructor(send: (text: string) => void) {
    this.#send = send;
    this.#terminal.onData((reply) => this.#link?.write(reply));
  }

  write(chunk: Buffer): void {
    this.#backlog += chunk.length;
    if (this.#backlog > MAX_BACKLOG_BYTES) this.#link?.pause();
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      const piece = chunk.subarray(at, at + PIECE_BYTES);
      this.#terminal.write(piece, () => {
        this.#collectScrolled();
        this.#backlog -= piece.length;
        if (this.#backlog === 0) this.#link?.resume();
      });
    }
  }

  type(keys: string): void {
    if (!this.#link) throw new CairnError('The job is still starting. Try again in a moment.');
    const { applicationCursorKeysMode } = this.#terminal.modes;
    if (!this.#link.write(applicationCursorKeysMode ? keys.replace(/\x1b\[([A-DHF])/g, '\x1bO$1') : keys))
      throw new CairnError('The job is not reading its input, so this was not typed. Wait for it, or stop it.');
  }

  /** Leaves out a prompt that has been sent, though `flush` sends it again with what was typed after it. */
  pending(): string {
    const rows = this.#rowsInView();
    const first = this.#firstChanged(rows);
    const [text, prompt] = [rows.slice(first).join(''), this.#sent[first]?.replace(/\n$/, '') ?? ''];
    return text.startsWith(prompt) ? text.slice(prompt.length) : text;
  }

  flush(): void {
    const rows = this.#rowsInView();
    let first = this.#firstChanged(rows);
    while (first < rows.length && rows[first - 1]?.endsWith('\n') === false) first--;
    this.#send(rows.slice(first).join(''));
    this.#sent = rows;
  }

  recent(): string {
    const { normal } = this.#terminal.buffer;
    return this.screen()?.text ?? rowsOf(normal, Math.max(0, normal.length - RECENT_ROWS), normal.length).join('');
  }

  screen(): FullScreen | undefined {
    const { active } = this.#terminal.buffer;
    if (active.type !== 'alternate') return undefined;
    const text = rowsOf(active, 0, ROWS).join('').replace(/ +$/gm, '').trimEnd();
    return { text, row: active.cursorY + 1, column: active.cursorX + 1 };
  }

  end(): Promise<void> {
    this.#link = undefined;
    return new Promise((resolve) => this.#terminal.write('', resolve));
  }

  #rowsInView(): string[] {
    const { normal } = this.#terminal.buffer;
    const rows = rowsOf(normal, normal.baseY, normal.length);
    return rows.slice(0, rows.findLastIndex((row) => row !== '\n') + 1);
  }

  #firstChanged(rows: string[]): number {
    const first = rows.findIndex((row, at) => row !== this.#sent[at]);
    return first < 0 ? rows.length : first;
  }

  #collectScrolled(): void {
    const { normal, active } = this.#terminal.buffer;
    const from = this.#marker?.isDisposed ? 0 : (this.#marker?.line ?? -1) + 1 + this.#pastMarker;
    const rows = rowsOf(normal, from, normal.baseY);
    if (rows.length === 0) return;
    const first = this.#firstChanged(rows);
    this.#sent = first < rows.length ? [] : this.#sent.slice(rows.length);
    this.#send(rows.slice(first).join(''));
    if (active.type === 'normal') {
      this.#marker?.dispose();
      this.#marker = this.#terminal.registerMarker(-normal.cursorY - 1);
      this.#pastMarker = 0;
    } else if (this.#marker?.isDisposed) [this.#marker, this.#pastMarker] = [undefined, rows.length];
    else this.#pastMarker += rows.length;
  }
}
