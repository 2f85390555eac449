import type { Catalogue } from '../../config/catalogue/catalogue.ts';
import type { Result, Shard } from './batch/plan.ts';
import type { BatchOptions } from './batch/run-batch.ts';
import type { Runner } from './batch/runner.ts';
import { type Score, scoresOf } from './batch/scores.ts';
import type { CommitLessons, CommitOptions } from './commits/make-lessons.ts';
import { findLesson, findLessons, type Lesson, loadLessons } from './lesson.ts';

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
  run(ids: string[], options?: LessonRunOptions): Promise<Result[]>;
  /** Each model's showing, best first, with pass@`k`. */
  scores(results: Result[], k: number): Score[];
  /** Makes a lesson of each commit whose tests fail before it and pass after it. */
  fromCommits(revisions: string[], options?: CommitOptions): Promise<CommitLessons>;
}

async function run(runner: Runner, ids: string[], options: LessonRunOptions): Promise<Result[]> {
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
    scores: scoresOf,
    fromCommits: async (revisions, options = {}) =>
      (await import('./commits/make-lessons.ts')).makeLessons(runner, revisions, options),
  };
}
