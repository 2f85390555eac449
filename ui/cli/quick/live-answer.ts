import type { AgentEvent } from '../../../src/index.ts';
import { highlighterFor } from '../../text/languages.ts';
import { MarkdownStream } from '../../text/markdown/stream.ts';
import { sanitize } from '../../text/sanitize.ts';
import { themeFor } from '../colours.ts';
import { progressLine } from '../headless/progress.ts';

const FRAME_MS = 30;

/**
 * Streams replies below the shell's prompt. Until a reply is complete, only as much of its end is shown as fits
 * on the screen: what has scrolled away could not be taken back on a retry.
 */
export class LiveAnswer {
  private readonly theme = themeFor(process.stdout);
  private reply?: MarkdownStream;
  /** The rows just above the cursor that may still change. */
  private live: string[] = [];
  private frame?: NodeJS.Timeout;

  constructor() {
    // Asking loads the grammar, while the model is still thinking.
    highlighterFor('sh');
  }

  hear(event: AgentEvent): void {
    if (event.type === 'text') {
      this.reply ??= new MarkdownStream(process.stdout.columns || 80, this.theme);
      this.reply.append(event.delta);
    }
    if (event.type === 'retry') this.reply = undefined;
    if (event.type === 'usage' || event.type === 'tool_call' || event.type === 'done') this.keepReply();
    const progress = progressLine(event);
    if (progress) {
      this.paint([]);
      const text = sanitize(progress);
      process.stderr.write(`${process.stderr.isTTY ? this.theme.muted(text) : text}\n`);
    }
    if (event.type === 'done') clearTimeout(this.frame);
    else this.frame ??= setTimeout(() => this.drawFrame(), FRAME_MS);
  }

  private drawFrame(): void {
    this.frame = undefined;
    const lines = this.reply?.lines() ?? [this.theme.faint('Thinking…')];
    this.paint(lines.slice(-Math.max(1, (process.stdout.rows || 24) - 2)));
  }

  private keepReply(): void {
    this.paint(this.reply?.finish() ?? []);
    this.reply = undefined;
    this.live = [];
  }

  /** Replaces the live rows, from the first that differs. */
  private paint(lines: string[]): void {
    let same = 0;
    while (same < lines.length && lines[same] === this.live[same]) same += 1;
    const stale = this.live.length - same;
    // Erasing downwards from the top corner makes some terminals push the screen into their scrollback.
    const erase = '\x1b[A\x1b[2K'.repeat(stale);
    const fresh = lines.slice(same).map((line) => `${line}\n`);
    if (stale || fresh.length) process.stdout.write(`\r\x1b[K${erase}${fresh.join('')}`);
    this.live = lines;
  }
}
