import { EventEmitter } from 'node:events';
import { sanitizeLine } from '../text/sanitize.ts';
import { type Decoded, InputDecoder, type InputEvent, joinBursts } from './input.ts';
import { type Frame, Painter } from './painter.ts';

/** Each mode as what turns it on and what turns it off. */
const MODES = {
  savedTitle: ['\x1b[22;0t', '\x1b[23;0t'],
  alternateScreen: ['\x1b[?1049h', '\x1b[?1049l'],
  hiddenCursor: ['\x1b[?25l', '\x1b[m\x1b[?25h'],
  noWrapping: ['\x1b[?7l', '\x1b[?7h'],
  bracketedPaste: ['\x1b[?2004h', '\x1b[?2004l'],
  focusReports: ['\x1b[?1004h', '\x1b[?1004l'],
  modifyOtherKeys: ['\x1b[>4;2m', '\x1b[>4;0m'],
  kittyKeys: ['\x1b[>5u', '\x1b[<u'],
} as const;
const MOUSE = ['\x1b[?1000h\x1b[?1002h\x1b[?1006h', '\x1b[?1006l\x1b[?1002l\x1b[?1000l'] as const;

/** The alternate screen without saving the cursor again, the whole of it as the scrolling region, ASCII, and no style. */
const BACK_TO_OUR_SCREEN = '\x1b[?1047h\x1b[r\x1b(B\x0f\x1b[m';

/** Where there is no job control, a request to stop is dropped and no SIGCONT ever follows. */
const STOP_IGNORED_MS = 100;

interface TerminalEvents {
  /** The events of one read. */
  input: [events: InputEvent[]];
  reply: [text: string];
  /** The size has changed or the screen was lost: paint again. */
  damaged: [];
  /** Something other than the painter wrote to stdout or stderr. */
  stray: [text: string];
  /** The terminal has gone away. */
  gone: [];
}

/** The process's terminal in full-screen use. Whatever ends the process, short of SIGKILL, it is left as it was found. */
export class Terminal extends EventEmitter<TerminalEvents> {
  readonly write: (text: string) => void = process.stdout.write.bind(process.stdout);
  private readonly modes: Array<readonly [on: string, off: string]> = Object.values(MODES);
  private readonly painter = new Painter();
  private readonly decoder = new InputDecoder(this);
  private patience: NodeJS.Timeout | undefined;
  private title = '';
  /** What undoes `enter`; empty while the terminal is not ours. */
  private undo: Array<() => void> = [];
  private closed = false;

  constructor() {
    super();
    // A hang-up must not end the process before its work is saved. These outlive `close`, since writes fail later.
    for (const stream of [process.stdin, process.stdout, process.stderr])
      stream.removeAllListeners('error').on('error', () => this.emit('gone'));
  }

  get columns(): number {
    return process.stdout.columns || 80;
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  get active(): boolean {
    return this.undo.length > 0;
  }

  enter(): void {
    if (this.active || this.closed) return;
    process.stdin.setRawMode(true);
    this.write(this.modes.map(([on]) => on).join('') + titleSequence(this.title));
    this.listen(process.stdin, 'data', (bytes: Buffer) => this.receive(this.decoder.feed(bytes)));
    this.listen(process.stdin, 'end', () => this.emit('gone'));
    this.listen(process.stdout, 'resize', () => this.damage());
    this.listen(process, 'exit', () => this.leave());
    this.listen(process, 'SIGTSTP', () => this.suspend());
    // After a SIGSTOP, which cannot be caught, the shell has had the terminal.
    this.listen(process, 'SIGCONT', () => {
      this.leave();
      this.enter();
    });
    this.catchWrites(process.stdout);
    this.catchWrites(process.stderr);
    process.stdin.resume();
    // The window may have been resized while another program had it.
    process.emit('SIGWINCH', 'SIGWINCH');
    this.damage();
  }

  reportMouse(): void {
    this.modes.push(MOUSE);
    if (this.active) this.write(MOUSE[0]);
  }

  close(): void {
    this.closed = true;
    this.leave();
  }

  paint(frame: Frame): void {
    const bytes = this.active && this.painter.paint(frame);
    if (bytes) this.write(bytes);
  }

  /** Takes the screen back from a program that has drawn on it, or has switched its modes off. */
  redraw(): void {
    if (!this.active) return;
    const stacked: unknown[] = [MODES.savedTitle, MODES.alternateScreen, MODES.kittyKeys];
    const modes = this.modes.filter((mode) => !stacked.includes(mode));
    this.write(BACK_TO_OUR_SCREEN + modes.map(([on]) => on).join(''));
    this.damage();
  }

  setTitle(title: string): void {
    if (this.active && title !== this.title) this.write(titleSequence(title));
    this.title = title;
  }

  /** Stops the whole job, as Ctrl+Z does outside raw mode, so that a parent such as npm stops too. */
  suspend(): void {
    this.leave();
    process.kill(0, 'SIGTSTP');
    setTimeout(() => this.enter(), STOP_IGNORED_MS);
  }

  /** Gives the terminal to another program for a while. */
  async lend<Result>(use: () => Promise<Result>): Promise<Result> {
    this.leave();
    try {
      return await use();
    } finally {
      this.enter();
    }
  }

  private leave(): void {
    if (!this.active) return;
    for (const undo of this.undo.splice(0)) undo();
    clearTimeout(this.patience);
    this.patience = undefined;
    this.decoder.reset();
    this.write(this.modes.reduce((sequence, [, off]) => off + sequence, ''));
    process.stdin.setRawMode(false);
    process.stdin.pause();
  }

  private damage(): void {
    this.painter.forget();
    this.emit('damaged');
  }

  private receive(decoded: Decoded[]): void {
    clearTimeout(this.patience);
    const { patienceMs } = this.decoder;
    if (patienceMs !== undefined) {
      // Timers run before reads, so on a busy machine the rest may already be waiting.
      const timer = setTimeout(
        () => setImmediate(() => this.patience === timer && this.receive(this.decoder.flush())),
        patienceMs,
      );
      this.patience = timer;
    } else this.patience = undefined;
    for (const event of decoded) if (event.type === 'reply') this.emit('reply', event.text);
    const events = decoded.filter((event) => event.type !== 'reply');
    if (events.length > 0) this.emit('input', joinBursts(events));
  }

  private listen(source: NodeJS.EventEmitter, name: string, listener: (bytes: Buffer) => void): void {
    source.on(name, listener);
    this.undo.push(() => source.off(name, listener));
  }

  private catchWrites(stream: NodeJS.WriteStream): void {
    const { write } = stream;
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      this.emit('stray', Buffer.from(chunk).toString());
      for (const callback of rest) if (typeof callback === 'function') callback();
      return true;
    };
    this.undo.push(() => {
      stream.write = write;
    });
  }
}

function titleSequence(title: string): string {
  return title && `\x1b]0;${sanitizeLine(title)}\x07`;
}
