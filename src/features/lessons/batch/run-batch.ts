import type { SessionOptions } from '../../../protocol/options.ts';
import type { FeatureContext, ProjectContext } from '../../context.ts';
import { Grader } from '../grading/grader.ts';
import { inParallel } from '../in-parallel.ts';
import { runAttempt } from './attempt.ts';
import { type Evidence, evidenceOf } from './evidence.ts';
import { type Attempt, attemptsOf, type Plan, type Result } from './plan.ts';
import type { Runner } from './runner.ts';
import { type Resumption, SavedResults } from './saved-results.ts';

export type ReportedResult = Result & Pick<Evidence, 'feedback' | 'warnings'>;

export interface BatchWatcher {
  /** `kept` of the attempts were finished by an earlier run. */
  began(attempts: Attempt[], kept: number): void;
  working(attempt: Attempt, doing: string): void;
  finished(attempt: Attempt, result: ReportedResult): void;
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
async function rehearse(
  context: FeatureContext,
  refs: string[],
): Promise<{ models: string[]; options: SessionOptions }> {
  const { project, options, workspace, workspaceAt, model, parts } = context;
  const { providers, standIn } = project;
  const chosen = refs.length ? refs.map((ref) => standIn ?? providers.model(ref)) : [model()];
  await workspaceAt(workspace.root);
  const tools = options.tools ?? (await parts().brief()).tools.map(({ name }) => name);
  const { agent, effort, temperature, system, maxSteps, mode } = options;
  return {
    models: [...new Set(chosen.map(({ provider, id }) => `${provider}/${id}`))],
    options: { agent, effort, temperature, system, maxSteps, mode, tools },
  };
}

function reported(project: ProjectContext, result: Result): ReportedResult {
  const { feedback, warnings } = evidenceOf(project, result.sessionId);
  return { ...result, feedback, warnings };
}

/**
 * Runs what is left of a plan, whose models may be aliases, or none for the default. Resolves to the results in the
 * plan's order; after an interruption, to those that there are.
 */
export async function runBatch(runner: Runner, asked: Plan, batch: BatchOptions): Promise<ReportedResult[]> {
  const { resumption, signal, watcher } = batch;
  const { project } = runner;
  // The grader's copies outlive each attempt, and so belong to a session of their own.
  const session = runner.start({ save: false, context: false });
  const grader = new Grader(session.features.lessons.parts);
  try {
    const { models, options } = await rehearse(session.features.lessons.parts.context, asked.models);
    const plan = { ...asked, models };
    const savedResults = new SavedResults(project, plan, options, resumption);
    const attempts = attemptsOf(plan);
    const waiting = attempts.filter((attempt) => !savedResults.resultOf(attempt));
    savedResults.save(false);
    watcher?.began(attempts, attempts.length - waiting.length);
    try {
      await inParallel(waiting, batch, async (attempt) => {
        const report = (doing: string): void => watcher?.working(attempt, doing);
        const result = await runAttempt(attempt, { runner, grader, options, seconds: plan.seconds, signal, report });
        savedResults.add(result);
        watcher?.finished(attempt, reported(project, result));
      });
      savedResults.save(true);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    return attempts
      .flatMap((attempt) => savedResults.resultOf(attempt) ?? [])
      .map((result) => reported(project, result));
  } finally {
    await grader.close();
    await session.close();
  }
}
