import { setMaxListeners } from 'node:events';
import type { SessionOptions } from '../../../protocol/options.ts';
import { runAttempt } from './attempt.ts';
import { type Attempt, attemptsOf, type Plan, type Result } from './plan.ts';
import type { Runner } from './runner.ts';
import { type Resumption, SavedResults } from './saved-results.ts';

export interface BatchWatcher {
  /** `kept` of the attempts were finished by an earlier run. */
  began(attempts: Attempt[], kept: number): void;
  working(attempt: Attempt, doing: string): void;
  finished(attempt: Attempt, result: Result): void;
}

export interface BatchOptions {
  /** Attempts at a time. */
  jobs: number;
  resumption: Resumption;
  signal: AbortSignal;
  watcher?: BatchWatcher;
}

/**
 * Throws what every attempt would run into. Resolves to the models in full, and the options that attempts get.
 * Unless the user names tools, they are those that need no local context: through memory, past sessions or an MCP
 * server a model could find the answer, or leave it for the next attempt.
 */
async function rehearse(runner: Runner, refs: string[]): Promise<{ models: string[]; options: SessionOptions }> {
  const session = runner.start({ save: false, context: false });
  try {
    const { options, workspace, workspaceAt, model, parts } = session.features.lessons.parts.context;
    const { providers, standIn } = runner.project;
    const chosen = refs.length ? refs.map((ref) => standIn ?? providers.model(ref)) : [model()];
    await workspaceAt(workspace.root);
    const tools = options.tools ?? (await parts().brief()).tools.map(({ name }) => name);
    const { agent, effort, temperature, system, maxSteps, mode } = options;
    return {
      models: [...new Set(chosen.map(({ provider, id }) => `${provider}/${id}`))],
      options: { agent, effort, temperature, system, maxSteps, mode, tools },
    };
  } finally {
    await session.close();
  }
}

/**
 * Runs what is left of a plan, whose models may be aliases, or none for the default. Resolves to the results in the
 * plan's order; after an interruption, to those that there are.
 */
export async function runBatch(
  runner: Runner,
  asked: Plan,
  { jobs, resumption, signal, watcher }: BatchOptions,
): Promise<Result[]> {
  const { models, options } = await rehearse(runner, asked.models);
  const plan = { ...asked, models };
  const savedResults = new SavedResults(runner.project, plan, options, resumption);
  const attempts = attemptsOf(plan);
  const waiting = attempts.filter((attempt) => !savedResults.resultOf(attempt));
  savedResults.save(false);
  watcher?.began(attempts, attempts.length - waiting.length);
  setMaxListeners(0, signal);

  const queue = waiting.values();
  const worker = async (): Promise<void> => {
    for (const attempt of queue) {
      signal.throwIfAborted();
      const report = (doing: string): void => watcher?.working(attempt, doing);
      const result = await runAttempt(attempt, { runner, options, seconds: plan.seconds, signal, report });
      savedResults.add(result);
      watcher?.finished(attempt, result);
    }
  };
  const workers = await Promise.allSettled(waiting.slice(0, jobs).map(worker));
  const failure = workers.find((settled) => settled.status === 'rejected');
  if (failure && !signal.aborted) throw failure.reason;
  savedResults.save(!failure);
  return attempts.flatMap((attempt) => savedResults.resultOf(attempt) ?? []);
}
