import { setImmediate } from 'node:timers/promises';
import { guessBackground } from '../terminal/background.ts';
import type { InputEvent } from '../terminal/input.ts';
import { Terminal } from '../terminal/terminal.ts';
import { sanitize } from '../text/sanitize.ts';
import { colorDepth, createTheme } from '../text/theme.ts';
import { sliceColumns, widthOf } from '../text/width.ts';

const SIGNALS = ['SIGTERM', 'SIGHUP', 'SIGINT', 'SIGQUIT'] as const;
const PROMPT = ' › ';
/** The composer between its rules, and the status bar. */
const PANEL_ROWS = 4;

/**
 * Takes the terminal and echoes keys where the composer will be, while Ink and the engine load. It acts on none of them
 * but Ctrl+C: the app gets them all, in order, once it is there.
 */
export class EarlyPrompt {
  readonly terminal = new Terminal();
  private readonly reads: InputEvent[][] = [];
  private readonly strays: string[] = [];
  private readonly theme = createTheme(guessBackground(process.env), colorDepth(process.env, true));
  private typed = '';

  constructor() {
    this.listen('on');
    this.terminal.enter();
  }

  /** Loading blocks the process, so it stops here between its parts for the keys typed so far to be drawn. */
  async echo(): Promise<void> {
    await setImmediate();
  }

  /** Call it once the app listens to the terminal. */
  handOver(): void {
    this.listen('off');
    for (const text of this.strays.splice(0)) this.terminal.emit('stray', text);
    for (const events of this.reads.splice(0)) this.terminal.emit('input', events);
    this.terminal.emit('damaged');
  }

  /** Restores the terminal. Whatever was printed meanwhile, and no app has shown, is printed now. */
  close(): void {
    this.listen('off');
    this.terminal.close();
    for (const text of this.strays.splice(0)) process.stderr.write(text);
  }

  private listen(way: 'on' | 'off'): void {
    for (const signal of SIGNALS) process[way](signal, this.endBy);
    this.terminal[way]('gone', this.hangUp);
    this.terminal[way]('input', this.take);
    this.terminal[way]('stray', this.hold);
    this.terminal[way]('damaged', this.paint);
  }

  private readonly endBy = (signal: NodeJS.Signals): void => {
    this.close();
    process.kill(process.pid, signal);
  };

  private readonly hangUp = (): void => this.endBy('SIGHUP');

  private readonly hold = (text: string): void => {
    this.strays.push(text);
  };

  private readonly take = (events: InputEvent[]): void => {
    this.reads.push(events);
    for (const event of events) {
      if (event.type === 'text' || event.type === 'paste') this.typed += event.text;
      else if (event.type === 'key' && event.name === 'backspace') this.typed = this.typed.replace(/.$/su, '');
      else if (event.type === 'key' && event.name === 'ctrl+c') this.endBy('SIGINT');
    }
    this.paint();
  };

  private readonly paint = (): void => {
    const { columns, rows } = this.terminal;
    if (rows < PANEL_ROWS) return;
    const rule = ` ${this.theme.border('─'.repeat(Math.max(0, columns - 2)))}`;
    const line = sliceColumns(PROMPT + sanitize(this.typed.slice(0, columns).replaceAll('\n', ' ')), 0, columns - 1);
    const above = Array<string>(rows - PANEL_ROWS).fill('');
    const cursor = { x: widthOf(line), y: above.length + 1 };
    this.terminal.paint({ rows: [...above, rule, line, rule, ''], columns, scrolling: 0, cursor });
  };
}
