import type { Catalogue } from '../../config/catalogue/catalogue.ts';
import type { Result, Shard } from './batch/plan.ts';
import { type ReportOptions, reportOf } from './batch/report.ts';
import type { BatchOptions, ReportedResult } from './batch/run-batch.ts';
import type { Runner } from './batch/runner.ts';
import { type Score, scoresOf } from './batch/scores.ts';
import type { HarborOptions } from './harbor/export-task.ts';
import { findLesson, findLessons, type Lesson, loadLessons } from './lesson.ts';
import type { CommitLessons, CommitOptions } from './making/from-commits.ts';
import type { SessionLesson } from './making/from-session.ts';
import type { MakingOptions } from './making/make-lesson.ts';
import { warningsOf } from './warnings.ts';

export interface LessonRunOptions extends Partial<BatchOptions> {
  /** Each as `provider/model`, or an alias. Without any, the model in use. */
  models?: string[];
  /** For each lesson and model; 1 unless given. */
  attempts?: number;
  /** The time limit of each attempt's turn; 900 unless given. */
  seconds?: number;
  shard?: Shard;
}

/** Tasks that grade their own answers: the built-in ones, the user's, and a trusted project's. */
export interface Lessons {
  list(): Catalogue<Lesson>;
  /** Throws for one that is unknown, broken or not trusted. */
  find(id: string): Lesson;
  /**
   * Tries each lesson with each model, in throw-away workspaces, with Cairn's `defaults`. An id may end in `*`.
   * After `signal` fires it resolves to the results that there are, and the same call later runs the rest.
   */
  run(ids: string[], options?: LessonRunOptions): Promise<ReportedResult[]>;
  /** What makes a lesson unfair or easy to fool, each as a sentence. */
  warnings(lesson: Lesson): string[];
  /** Each model's showing, best first, with pass@`k`. */
  scores(results: Result[], k: number): Score[];
  /** The scores, a chart and each attempt's diff and grader output, as the pieces of one document. */
  report(results: Result[], options: ReportOptions): Iterable<string>;
  /** Makes a lesson of each commit whose tests fail before it and pass after it. */
  fromCommits(revisions: string[], options?: CommitOptions): Promise<CommitLessons>;
  /** The same for a session's changes. Rejects, with the reason, when they make no lesson. */
  fromSession(id: string, options?: MakingOptions): Promise<SessionLesson>;
  /** Writes a Harbor task for each lesson, and resolves to their folders. An id may end in `*`. */
  exportTasks(ids: string[], options: HarborOptions): Promise<string[]>;
}

async function run(runner: Runner, ids: string[], options: LessonRunOptions): Promise<ReportedResult[]> {
  const { project } = runner;
  if (project.storeError) throw project.storeError;
  const { models = [], attempts = 1, shard, seconds = 900, jobs = 4, resumption = 'interrupted', watcher } = options;
  const { signal = new AbortController().signal } = options;
  const plan = { lessons: findLessons(project, ids), models, attempts, shard, seconds };
  return (await import('./batch/run-batch.ts')).runBatch(runner, plan, { jobs, resumption, signal, watcher });
}

export function lessonsOf(runner: Runner): Lessons {
  return {
    list: () => loadLessons(runner.project),
    find: (id) => findLesson(runner.project, id),
    run: (ids, options = {}) => run(runner, ids, options),
    warnings: warningsOf,
    scores: scoresOf,
    report: (results, options) => reportOf(runner.project, results, options),
    fromCommits: async (revisions, options = {}) =>
      (await import('./making/from-commits.ts')).fromCommits(runner, revisions, options),
    fromSession: async (id, options = {}) =>
      (await import('./making/from-session.ts')).fromSession(runner, id, options),
    exportTasks: async (ids, options) =>
      (await import('./harbor/export-task.ts')).exportTasks(findLessons(runner.project, ids), options),
  };
}
