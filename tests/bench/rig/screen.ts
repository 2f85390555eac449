import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';

const COLUMNS = 120;
const ROWS = 40;
const PATIENCE_MS = 60_000;
const BRACKETED_PASTE = '\x1b[?2004h';

/** An agent's full-screen app on a pseudo-terminal, shown in a terminal emulator that also answers its queries. */
export class Screen {
  readonly startedAt = performance.now();
  readonly pid: number;
  bytes = 0;
  /** How long `send` waits before Enter. */
  pauseMs = 0;
  private readonly child;
  private readonly exited: Promise<unknown>;
  private readonly terminal = new xterm.Terminal({ cols: COLUMNS, rows: ROWS, allowProposedApi: true });
  private readonly output = new EventEmitter().setMaxListeners(0);
  private letters = 0;

  constructor([program, ...args]: string[], cwd: string, env: Record<string, string>) {
    this.child = pty.spawn(program, args, { name: 'xterm-256color', cols: COLUMNS, rows: ROWS, cwd, env });
    this.pid = this.child.pid;
    this.exited = new Promise((resolve) => this.child.onExit(resolve));
    this.terminal.onData((answer) => this.type(answer));
    this.child.onData((data) => {
      const at = performance.now();
      this.bytes += Buffer.byteLength(data);
      this.output.emit('written', data, at);
      this.terminal.write(data, () => this.output.emit('shown', data, at));
    });
  }

  text(): string {
    const { active } = this.terminal.buffer;
    return Array.from({ length: ROWS }, (_, y) => active.getLine(active.baseY + y).translateToString(true)).join('\n');
  }

  type(text: string): void {
    this.child.write(text);
  }

  /** Resolves to the moment at which the bytes that put the text on the screen arrived. */
  async see(text: string): Promise<number> {
    if (this.text().includes(text)) return performance.now();
    return this.until('shown', text, () => this.text().includes(text));
  }

  /** The same, for the bytes that took it off. */
  async lose(text: string): Promise<number> {
    if (!this.text().includes(text)) return performance.now();
    return this.until('shown', `the end of ${text}`, () => !this.text().includes(text));
  }

  /** Types a letter that nothing else draws, and resolves to the milliseconds until it is drawn. */
  async echo(): Promise<number> {
    const letter = String.fromCharCode(0x100 + this.letters++);
    const typedAt = performance.now();
    this.type(letter);
    return (await this.until('written', letter, (data) => data.includes(letter))) - typedAt;
  }

  /** Resolves to the milliseconds from the start to an echoed key, which it then deletes, and to `sign` being shown too. */
  async ready(sign: string): Promise<{ echoMs: number; loadedMs: number }> {
    // Until the app takes the keyboard, the kernel would echo the key.
    await this.until('written', 'its start', (data) => data.includes(BRACKETED_PASTE));
    await this.echo();
    const echoMs = performance.now() - this.startedAt;
    const loadedMs = Math.max(echoMs, (await this.see(sign)) - this.startedAt);
    this.type('\x7f');
    return { echoMs, loadedMs };
  }

  /** Types a line and, once it shows, presses Enter. Resolves to the moment of the Enter. */
  async send(line: string): Promise<number> {
    this.type(line);
    await this.see(line);
    if (this.pauseMs) await delay(this.pauseMs);
    this.type('\r');
    return performance.now();
  }

  /** Asks first, so that the app can save whatever it keeps between runs. */
  async close(): Promise<void> {
    this.child.kill('SIGTERM');
    const force = setTimeout(() => this.child.kill('SIGKILL'), 3000);
    await this.exited;
    clearTimeout(force);
  }

  private async until(event: string, what: string, test: (data: string) => boolean): Promise<number> {
    const found = new EventEmitter();
    const listener = (data: string, at: number) => test(data) && found.emit('found', at);
    this.output.on(event, listener);
    try {
      return (await once(found, 'found', { signal: AbortSignal.timeout(PATIENCE_MS) }))[0];
    } catch {
      throw new Error(`The app never showed ${what}. Its screen:\n${this.text()}`);
    } finally {
      this.output.off(event, listener);
    }
  }
}
