import os from 'node:os';
import path from 'node:path';
import { CairnError } from '../../../protocol/errors.ts';
import { isCodeFile, isTestFile } from '../../test-results/index.ts';
import type { Runner } from '../batch/runner.ts';
import { inParallel } from '../in-parallel.ts';
import { readLesson } from '../lesson.ts';
import { warningsOf } from '../warnings.ts';
import prompt from './commit-prompt.md';
import { type Commit, History } from './history.ts';
import { LessonMaker, type MakingOptions, titleOf } from './make-lesson.ts';
import { Skip } from './prove.ts';

const MAX_DEFAULT_JOBS = 4;

export interface CommitOptions extends MakingOptions {
  /** Commits at a time: one for each core, up to four, unless given. */
  jobs?: number;
  /** `number` counts the commits from 1. */
  onProgress?(progress: { number: number; of: number; doing: string }): void;
  /** Called as each commit is finished, in any order. */
  onFinding?(finding: Finding, number: number): void;
}

export interface Finding {
  commit: string;
  subject: string;
  /** Null when the commit was skipped. */
  lessonId: string | null;
  /** Why it was skipped, or not made again. */
  reason: string | null;
  /** What makes the lesson unfair, or easy to fool. */
  warnings: string[];
  /** What the tests or the setup printed, when that is the cause. */
  output?: string;
}

export interface CommitLessons {
  /** One for each commit, oldest first. */
  findings: Finding[];
  folder: string;
  /** What the lessons' ids start with, before a dash. */
  prefix: string;
}

async function checkQualifies(commit: Commit, history: History): Promise<void> {
  if (commit.parents.length === 0) throw new Skip('it has no parent to start from');
  if (commit.parents.length > 1) throw new Skip('it is a merge');
  if (!commit.message) throw new Skip('it has no message to be the task');
  const changes = await history.changes(commit);
  if (!changes.some(({ file, deleted }) => isTestFile(file) && !deleted)) throw new Skip('it changes no tests');
  if (!changes.some(({ file }) => isCodeFile(file))) throw new Skip('it changes no code');
}

async function examine(
  commit: Commit,
  history: History,
  maker: LessonMaker,
  report: (doing: string) => void,
): Promise<Finding> {
  const id = `${maker.prefix}-${commit.id.slice(0, 7)}`;
  const finding = { commit: commit.id, subject: titleOf(commit.message), lessonId: id, reason: null };
  try {
    if (maker.keeps(id)) {
      const warnings = warningsOf(readLesson(path.join(maker.folder, id), 'user'));
      return { ...finding, reason: 'made earlier; --force makes it again', warnings };
    }
    report('reading the commit');
    await checkQualifies(commit, history);
    const writeTrees = async (starter: string, answer: string): Promise<void> => {
      await history.checkOut(commit.parents[0] ?? '', starter);
      await history.checkOut(commit.id, answer);
    };
    const lesson = await maker.make({
      id,
      task: commit.message,
      origin: { commit: commit.id },
      prompt,
      writeTrees,
      report,
    });
    return { ...finding, warnings: warningsOf(lesson) };
  } catch (error) {
    maker.signal.throwIfAborted();
    if (!(error instanceof CairnError)) throw error;
    const output = error instanceof Skip ? error.output : undefined;
    return { ...finding, lessonId: null, reason: error.message, warnings: [], output };
  }
}

/** Makes a lesson of each commit whose tests fail before it and pass after it, and says why not of the others. */
export async function fromCommits(runner: Runner, revisions: string[], options: CommitOptions): Promise<CommitLessons> {
  const { jobs = Math.min(os.availableParallelism(), MAX_DEFAULT_JOBS), onProgress, onFinding } = options;
  const session = runner.start({ save: false });
  const maker = new LessonMaker(session.features.lessons.parts, options);
  const { signal, folder, prefix } = maker;
  try {
    const history = new History(runner.project.root, runner.project.env, signal);
    const commits = await history.commits(revisions);
    await maker.checkReady();
    const findings: Finding[] = [];
    await inParallel([...commits.entries()], { jobs, signal }, async ([index, commit]) => {
      const report = (doing: string): void => onProgress?.({ number: index + 1, of: commits.length, doing });
      const finding = await examine(commit, history, maker, report);
      findings[index] = finding;
      onFinding?.(finding, index + 1);
    });
    return { findings, folder, prefix };
  } finally {
    await maker.close();
    await session.close();
  }
}
