import type { Secrets } from '../secrets.ts';

const MAX_LINES = 200;
const MAX_LINE_LENGTH = 1000;

/** Kept beyond what is shown, so that a secret which straddles the cut is still whole when it is masked. */
const KEPT_LINE_LENGTH = 8 * MAX_LINE_LENGTH;

/** The last lines that a server wrote, and what Cairn noted about it. */
export class Log {
  private readonly secrets: Secrets;
  private kept: string[] = [];
  private unfinished = '';

  constructor(secrets: Secrets) {
    this.secrets = secrets;
  }

  /** Takes a stream's text in any pieces. */
  write(piece: string): void {
    const lines = (this.unfinished + piece).split('\n');
    this.unfinished = lines.pop()?.slice(0, KEPT_LINE_LENGTH) ?? '';
    this.keep(lines);
  }

  note(text: string): void {
    this.keep(text.split('\n'));
  }

  lines(): string[] {
    return [...this.kept, this.unfinished]
      .map((line) => this.secrets.mask(line).slice(0, MAX_LINE_LENGTH).trimEnd())
      .filter(Boolean);
  }

  private keep(lines: string[]): void {
    const latest = lines.slice(-MAX_LINES).map((line) => line.slice(0, KEPT_LINE_LENGTH));
    this.kept = [...this.kept, ...latest].slice(-MAX_LINES);
  }
}
