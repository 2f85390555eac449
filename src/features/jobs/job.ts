import { describeExitCode } from '../../platform/process/signals.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import type { JobInfo } from '../../protocol/events.ts';
import type { OutputCollector } from '../../protocol/output.ts';
import type { CommandOutcome } from '../../protocol/workspace.ts';
import { type JobOutput, RECENT_LENGTH } from './output.ts';
import { lineAfter, type TypedLine } from './typed-line.ts';

export type Ending = Omit<CommandOutcome, 'output'>;

/** A job's command, once it has been set going. */
export interface JobProcess {
  ended: Promise<Ending>;
  stop(): void;
  /** For one that outlives Cairn. `read` passes on what is new in its log, and `release` lets Cairn exit. */
  kept?: { id: string; log: string; read(): void; release(): void };
}

export interface JobParts {
  command: string;
  cwd: string;
  /** Holds what the model has not read. */
  unread: OutputCollector;
  openOutput(send: (text: string) => void): JobOutput;
}

function summaryOf(ending: Ending | undefined): string {
  if (!ending) return 'is running';
  if (ending.ended === 'exit') return `ended with exit code ${describeExitCode(ending.exitCode ?? 0)}`;
  return ending.ended === 'interrupt' ? 'was stopped' : `was killed${ending.signal ? ` by ${ending.signal}` : ''}`;
}

/** A command that runs on while the conversation does. */
export class Job {
  readonly id: string;
  readonly command: string;
  readonly cwd: string;
  readonly output: JobOutput;
  /** Never rejects. */
  readonly ended: Promise<void>;
  /** Absent while it runs. */
  ending?: Ending;
  /** Counts its pieces of output, so that a wait can tell when it has gone quiet. */
  pieces = 0;
  /** How many calls are about to report on it. */
  watchers = 0;
  readonly #process: JobProcess;
  readonly #unread: OutputCollector;
  /** What a pattern is looked for in: the text since the last read or input, and the screen as it was at that input. */
  #fresh = '';
  #staleScreen?: string;
  #echoes: string[] = [];
  /** The line that no Enter has ended. It is void once a full-screen program has opened or closed. */
  #open = { line: '', fullScreen: false };

  constructor(id: string, parts: JobParts, start: (onData: (chunk: Buffer) => void) => JobProcess) {
    this.id = id;
    this.command = parts.command;
    this.cwd = parts.cwd;
    this.#unread = parts.unread;
    const send = (text: string): void => {
      this.#unread.add(text);
      this.#fresh = (this.#fresh + text).slice(-RECENT_LENGTH);
    };
    this.output = parts.openOutput(send);
    const onData = (chunk: Buffer): void => {
      this.pieces++;
      this.output.write(chunk);
    };
    this.#process = start(onData);
    this.ended = this.#process.ended
      .catch((error: unknown): Ending => {
        onData(Buffer.from(messageOf(error)));
        return { ended: 'signal' };
      })
      .then(async (ending) => {
        await this.output.end?.();
        this.ending = ending;
      });
  }

  get kept(): JobProcess['kept'] {
    return this.#process.kept;
  }

  get info(): JobInfo {
    const { id, command, ending } = this;
    const over = ending?.ended === 'interrupt' ? 'stopped' : ending?.exitCode === 0 ? 'done' : 'failed';
    return {
      ...{ id, command, state: ending ? over : 'running', summary: summaryOf(ending), exitCode: ending?.exitCode },
      ...{ tty: Boolean(this.output.type), keptAs: this.kept?.id },
    };
  }

  /** What it has printed since the last call. */
  takeOutput(): string {
    this.kept?.read();
    this.output.flush();
    return this.#unread.take(!this.ending);
  }

  recentOutput(): string {
    this.kept?.read();
    return this.output.recent().trimEnd();
  }

  /** What has appeared since `mark`, without the echo of what was typed. */
  freshOutput(): string {
    this.kept?.read();
    const lines = (this.#fresh + this.output.pending()).split('\n');
    let from = 0;
    for (const echo of this.#echoes) {
      const at = lines.findIndex((line, index) => index >= from && line.trimEnd().endsWith(echo));
      if (at < 0) continue;
      lines.splice(at, 1);
      from = at;
    }
    const screen = this.output.screen?.()?.text;
    return [...lines, ...(screen === undefined || screen === this.#staleScreen ? [] : [screen])].join('\n');
  }

  mark(): void {
    this.output.flush();
    [this.#fresh, this.#echoes, this.#staleScreen] = ['', [], undefined];
  }

  lineAfter(input: string): TypedLine {
    const fullScreen = Boolean(this.output.screen?.());
    return lineAfter(this.#open.fullScreen === fullScreen ? this.#open.line : '', input, fullScreen);
  }

  /** The model's input. */
  type(input: string): void {
    const { text, open } = this.lineAfter(input);
    this.#write(input);
    this.mark();
    this.#open = { line: open, fullScreen: Boolean(this.output.screen?.()) };
    this.#echoes = text.split('\n').flatMap((line) => line.trim() || []);
    this.#staleScreen = this.output.screen?.()?.text;
  }

  /** The user's input, of which nothing is remembered. */
  typeAsUser(input: string): void {
    this.#write(input);
    if (/[\r\n\x03]/.test(input)) this.#open.line = '';
  }

  /** Throws unless it can be typed into. */
  checkInput(): void {
    if (this.ending) throw new CairnError(`Job ${this.id} ${summaryOf(this.ending)}, so it takes no input.`);
    if (!this.output.type)
      throw new CairnError(`Job ${this.id} has no terminal. Only a job started with tty takes input.`);
  }

  /** Closes the file that unread output may be going to. */
  discard(): void {
    this.#unread.take();
  }

  stop(): Promise<void> {
    if (!this.ending) this.#process.stop();
    return this.ended;
  }

  #write(input: string): void {
    this.checkInput();
    this.output.type?.(input.replace(/\r?\n/g, '\r'));
  }
}
