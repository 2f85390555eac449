import { OutputCap } from '../../platform/process/output-cap.ts';
import type { CommandOptions, CommandOutcome, Workspace } from '../../protocol/workspace.ts';
import type { Job } from './job.ts';
import type { Jobs } from './jobs.ts';

const MAX_OUTPUT_BYTES = 30_000;

/** With `job`, the command has not ended: it runs on as that job, and `output` is what it had printed before. */
export type MovableOutcome = CommandOutcome & { job?: Job };

/** The commands that are being waited for, which the user can turn into jobs. */
export class Foreground {
  readonly #workspace: Workspace;
  readonly #jobs: Jobs;
  readonly #moves = new Set<() => Job>();

  constructor(workspace: Workspace, jobs: Jobs) {
    this.#workspace = workspace;
    this.#jobs = jobs;
  }

  /** As `Workspace.run`. `shown` is what its job would be called. */
  run(command: string, options: CommandOptions, shown = command): Promise<MovableOutcome> {
    const { signal, timeoutMs, cwd = this.#workspace.root } = options;
    let { onData, onOutput } = options;
    const abort = new AbortController();
    const printed = new OutputCap(MAX_OUTPUT_BYTES);
    const stop = (): void => abort.abort();
    const timer = timeoutMs === undefined ? undefined : setTimeout(() => abort.abort('timeout'), timeoutMs);
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    const ended = this.#workspace.run(command, {
      ...options,
      signal: abort.signal,
      timeoutMs: undefined,
      onOutput: (text) => onOutput?.(text),
      onData(chunk) {
        printed.add(chunk);
        onData?.(chunk);
      },
    });

    return new Promise((resolve, reject) => {
      const letGo = (): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', stop);
        this.#moves.delete(move);
      };
      const move = (): Job => {
        const output = printed.text();
        const job = this.#jobs.add(shown, cwd, (toJob) => {
          toJob(Buffer.from(output));
          [onData, onOutput] = [toJob, undefined];
          return { ended, stop };
        });
        // The screen keeps the earlier output, which the model gets in this command's own result.
        job.takeOutput();
        letGo();
        resolve({ ended: 'interrupt', output, job });
        return job;
      };
      this.#moves.add(move);
      abort.signal.addEventListener('abort', letGo);
      ended.finally(letGo).then((outcome) => {
        const timedOut = outcome.ended === 'interrupt' && abort.signal.reason === 'timeout';
        resolve(timedOut ? { ...outcome, ended: 'timeout' } : outcome);
      }, reject);
    });
  }

  moveAll(): Job[] {
    return [...this.#moves].map((move) => move());
  }
}
