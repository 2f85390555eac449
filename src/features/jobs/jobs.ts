import { CairnError } from '../../protocol/errors.ts';
import type { OutputCollector } from '../../protocol/output.ts';
import { oneLine, shorten } from '../../protocol/wording.ts';
import type { CommandOptions, Workspace } from '../../protocol/workspace.ts';
import { Job, type JobParts, type JobProcess } from './job.ts';
import { pipeOutput } from './output.ts';

const MAX_RUNNING = 8;
const MAX_ENDED = 32;

/** Keeps the job alive, and so stoppable, for as long as anything that it started with `&`. */
const AWAIT_CHILDREN = 'trap wait EXIT; ';

type Start = (onData: (chunk: Buffer) => void) => JobProcess;

export interface JobsParts {
  workspace: Workspace;
  /** Where a job that outlives Cairn is recorded, and the variables that it gets. */
  kept: { folder: string; env: NodeJS.ProcessEnv };
  collector(): OutputCollector;
  mask(text: string): string;
  /** Told when a job starts, and when it ends. */
  onChange(job: Job): void;
}

/** A command on one line, short enough for a list. */
export function briefly(command: string): string {
  return shorten(oneLine(command), 80);
}

export function describeJobs(jobs: readonly Job[]): string {
  return jobs
    .map(
      ({ info: { id, command, summary, tty, keptAs } }) =>
        `Job ${id}${tty ? ' (tty)' : ''}${keptAs ? ` (kept as ${keptAs})` : ''} ${summary}: ${briefly(command)}`,
    )
    .join('\n');
}

/** The jobs of one conversation. */
export class Jobs {
  readonly #parts: JobsParts;
  #jobs: Job[] = [];
  #started = 0;

  constructor(parts: JobsParts) {
    this.#parts = parts;
  }

  get all(): readonly Job[] {
    return this.#jobs;
  }

  get running(): Job[] {
    return this.#jobs.filter((job) => !job.ending);
  }

  start(command: string, cwd: string): Job {
    return this.add(command, cwd, this.#run(AWAIT_CHILDREN + command, { cwd }));
  }

  async startInTerminal(command: string, cwd: string): Promise<Job> {
    const { TerminalOutput } = await import('./terminal-output.ts');
    let terminal: CommandOptions['terminal'];
    const openOutput: JobParts['openOutput'] = (send) => {
      const output = new TerminalOutput(send);
      terminal = output.options;
      return output;
    };
    return this.add(command, cwd, (onData) => this.#run(command, { cwd, terminal })(onData), openOutput);
  }

  async startKept(command: string, cwd: string): Promise<Job> {
    const { prepareKept } = await import('./kept.ts');
    const { kept, mask } = this.#parts;
    const start = await prepareKept({ ...kept, script: AWAIT_CHILDREN + command, command: mask(command), cwd });
    return this.add(command, cwd, start);
  }

  add(command: string, cwd: string, start: Start, openOutput: JobParts['openOutput'] = pipeOutput): Job {
    const { collector, mask } = this.#parts;
    if (this.running.length >= MAX_RUNNING)
      throw new CairnError(
        `${MAX_RUNNING} jobs are running, which is the limit. Stop one first.\n${describeJobs(this.running)}`,
      );
    const job = new Job(
      String(++this.#started),
      { command: mask(command), cwd, unread: collector(), openOutput },
      start,
    );
    for (const old of this.#jobs.filter(({ ending }) => ending).slice(0, -MAX_ENDED)) this.#forget(old);
    this.#follow(job);
    return job;
  }

  /** With their numbers, which the conversation may have used. */
  takeOver(other: Jobs): void {
    this.#started = other.#started;
    for (const job of other.#jobs.splice(0)) {
      if (job.ending) this.#jobs.push(job);
      else this.#follow(job);
    }
  }

  find(id: string | undefined): Job | undefined {
    return this.#jobs.find((job) => job.id === id || (id !== undefined && job.kept?.id === id));
  }

  get(id: string | undefined): Job {
    const job = this.find(id);
    if (job) return job;
    const known = this.#jobs.length ? `\n${describeJobs(this.#jobs)}` : ' Jobs end when their session is closed.';
    throw new CairnError(`${id === undefined ? "Give the job's id." : `There is no job ${id}.`}${known}`);
  }

  /** Stops all but the kept ones, and tells nobody. */
  async close(): Promise<void> {
    await Promise.all(
      this.#jobs.splice(0).map(async (job) => {
        await (job.kept ? job.kept.release() : job.stop());
        this.#forget(job);
      }),
    );
  }

  #run(script: string, options: Pick<CommandOptions, 'cwd' | 'terminal'>): Start {
    return (onData) => {
      const abort = new AbortController();
      const ended = this.#parts.workspace.run(script, { ...options, signal: abort.signal, onData });
      return { ended, stop: () => abort.abort() };
    };
  }

  #follow(job: Job): void {
    const tell = (): void => {
      if (this.#jobs.includes(job)) this.#parts.onChange(job);
    };
    this.#jobs.push(job);
    void job.ended.then(tell);
    tell();
  }

  #forget(job: Job): void {
    job.discard();
    this.#jobs = this.#jobs.filter((other) => other !== job);
  }
}
