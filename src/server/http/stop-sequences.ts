/** Ends one reply's text where a stop sequence starts. Text that may be the start of one is held back. */
export class StopSequences {
  private readonly sequences: string[];
  private held = '';
  private stopped = false;

  constructor(sequences: readonly string[] = []) {
    this.sequences = sequences.filter(Boolean);
  }

  /** Returns what can go out now. */
  add(delta: string): string {
    if (this.stopped) return '';
    const text = this.held + delta;
    const stop = Math.min(...this.sequences.map((sequence) => text.indexOf(sequence)).filter((at) => at >= 0));
    this.stopped = stop < text.length;
    const end = this.stopped ? stop : this.doubtfulFrom(text);
    this.held = this.stopped ? '' : text.slice(end);
    return text.slice(0, end);
  }

  /** Returns what was held back, and is ready for the next reply. */
  end(): string {
    const { held } = this;
    this.held = '';
    this.stopped = false;
    return held;
  }

  private doubtfulFrom(text: string): number {
    const longest = Math.max(0, ...this.sequences.map(({ length }) => length));
    let at = Math.max(0, text.length - longest);
    while (at < text.length && !this.sequences.some((sequence) => sequence.startsWith(text.slice(at)))) at++;
    return at;
  }
}
