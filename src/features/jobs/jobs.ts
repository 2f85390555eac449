import { setTimeout as delay } from 'node:timers/promises';
import { OutputCap } from '../../platform/process/output-cap.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import type { CommandOutcome, Workspace } from '../../protocol/workspace.ts';

const MAX_RUNNING = 8;
const MAX_KEPT = 32;
const MAX_UNREAD_BYTES = 20_000;

/** Keeps the job alive, and so stoppable, for as long as anything that it started with `&`. */
const AWAIT_CHILDREN = 'trap wait EXIT; ';

/** A command that runs on while the conversation does. */
export class Job {
  readonly id: string;
  readonly command: string;
  /** Never rejects. */
  readonly ended: Promise<void>;
  /** Absent while it runs. */
  outcome?: Omit<CommandOutcome, 'output'>;
  readonly #abort = new AbortController();
  #unread = new OutputCap(MAX_UNREAD_BYTES);

  constructor(id: string, command: string, workspace: Workspace, cwd?: string) {
    this.id = id;
    this.command = command;
    const onData = (chunk: Buffer): void => this.#unread.add(chunk);
    this.ended = workspace.run(AWAIT_CHILDREN + command, { signal: this.#abort.signal, cwd, onData }).then(
      ({ ended, exitCode }) => {
        this.outcome = { ended, exitCode };
      },
      (error: unknown) => {
        onData(Buffer.from(messageOf(error)));
        this.outcome = { ended: 'signal' };
      },
    );
  }

  /** What it has printed since the last call. */
  takeOutput(): string {
    const text = this.#unread.text();
    this.#unread = new OutputCap(MAX_UNREAD_BYTES);
    return text;
  }

  /** Waits for its end, but no longer than this. */
  async linger(ms: number, signal: AbortSignal): Promise<void> {
    await Promise.race([this.ended, delay(ms, undefined, { signal, ref: false }).catch(() => {})]);
  }

  stop(): Promise<void> {
    this.#abort.abort();
    return this.ended;
  }
}

/** The background jobs of one conversation. */
export class Jobs {
  readonly #workspace: Workspace;
  readonly #onChange: () => void;
  #jobs: Job[] = [];
  #started = 0;

  /** `onChange` is told when a job starts or ends. */
  constructor(workspace: Workspace, onChange: () => void) {
    this.#workspace = workspace;
    this.#onChange = onChange;
  }

  get running(): Job[] {
    return this.#jobs.filter((job) => !job.outcome);
  }

  start(command: string, cwd?: string): Job {
    if (this.running.length >= MAX_RUNNING)
      throw new CairnError(
        `${MAX_RUNNING} jobs are running, which is the limit. Stop one first.\n${describeJobs(this.running)}`,
      );
    const job = new Job(String(++this.#started), command, this.#workspace, cwd);
    this.#jobs = [...this.#jobs.filter((old) => !old.outcome || Number(old.id) > this.#started - MAX_KEPT), job];
    void job.ended.then(this.#onChange);
    this.#onChange();
    return job;
  }

  get(id: string): Job {
    const job = this.#jobs.find((candidate) => candidate.id === id);
    if (job) return job;
    const known = this.#jobs.length
      ? `The jobs are:\n${describeJobs(this.#jobs)}`
      : 'Jobs end when their session is closed.';
    throw new CairnError(`There is no job ${id}. ${known}`);
  }

  async stopAll(): Promise<void> {
    await Promise.all(this.running.map((job) => job.stop()));
  }
}

function describeJobs(jobs: Job[]): string {
  return jobs.map(({ id, command }) => `${id}: ${command.slice(0, 100)}`).join('\n');
}
