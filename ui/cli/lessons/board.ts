import { truncate } from '../../text/width.ts';

const TICK_MS = 200;

/** Progress on stderr: lines that stay and, on a terminal, live lines below them. Text must be sanitized already. */
export class ProgressBoard {
  private readonly live: () => string[];
  private readonly timer?: NodeJS.Timeout;
  private drawn = 0;

  constructor(live: () => string[]) {
    this.live = live;
    if (process.stderr.isTTY && process.env.TERM !== 'dumb') this.timer = setInterval(() => this.draw([]), TICK_MS);
  }

  say(...lines: string[]): void {
    this.draw(lines);
  }

  close(): void {
    clearInterval(this.timer);
    this.draw([], []);
  }

  private draw(lines: string[], live: string[] = this.timer ? this.live() : []): void {
    const { columns, rows } = process.stderr;
    // A live line that wrapped or scrolled away could not be erased.
    const fitted = live.slice(1 - (rows || 24)).map((line) => truncate(line, (columns || 80) - 1));
    // Line by line, because tmux takes erasing from the top row for a clear, and keeps each frame in its scrollback.
    const erase = this.drawn ? `\r\x1b[2K${'\x1b[A\x1b[2K'.repeat(this.drawn)}` : '';
    process.stderr.write(erase + [...lines, ...fitted].map((line) => `${line}\n`).join(''));
    this.drawn = fitted.length;
  }
}
