import fs from 'node:fs';
import path from 'node:path';
import { followLinks, statEntry } from '../../../platform/fs/paths.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { type Copy, NOW } from '../../copies/index.ts';
import type { LessonParts } from '../binding.ts';
import { layOver, listTree } from '../copy-tree.ts';
import { type FileSet, filterFiles, momentOf, overlay, readFileSet, readWork } from '../file-set.ts';
import type { Lesson } from '../lesson.ts';
import { runOwnCommand } from '../lesson-shell.ts';
import { prepareFolder } from '../prepare.ts';
import { withScratchFolder } from '../scratch.ts';
import { Installs } from './installs.ts';
import { rubricOf } from './rubric.ts';
import { belongsToGrader, isStarterSetting } from './runner-settings.ts';
import { type Grade, judge, type Run } from './verdict.ts';

const COMMITTED_PACKAGE = /(^|\/)node_modules\//;

/** A copy that is ready to be graded. */
export type Trial<Result> = (root: string, run: Run) => Promise<Result>;

export function lessonFiles(lesson: Lesson, part: 'starter' | 'grader', signal: AbortSignal): Promise<FileSet> {
  return readFileSet(path.join(lesson.folder, part), signal);
}

/** Whether an attempt lacks a file that it started with, or has changed a program among them. */
async function isDamaged(root: string, start: string, signal: AbortSignal): Promise<boolean> {
  return (await listTree(start, signal)).some(({ name, stats }) => {
    const now = statEntry(path.join(root, name));
    const isProgram = stats.isFile() && (stats.mode & 0o100) !== 0;
    return !now || (isProgram && (now.mode !== stats.mode || now.size !== stats.size));
  });
}

/** Grades copies of attempts, and changes none of them. Close it to remove what it has installed. */
export class Grader {
  readonly installs: Installs;
  private readonly parts: LessonParts;

  constructor(parts: LessonParts) {
    this.parts = parts;
    this.installs = new Installs(parts);
  }

  /** Rejects only when it is interrupted. A grader that the attempt itself broke counts against the attempt. */
  async grade(lesson: Lesson, root: string, signal: AbortSignal): Promise<Grade> {
    const grade = await this.gradeFolder(lesson, root, signal);
    if (grade.outcome !== 'error' || !(await this.isToBlame(lesson, root, signal))) return grade;
    return { ...grade, outcome: 'red', summary: `${grade.summary} It does run on the starter files.` };
  }

  /**
   * Tries an attempt's own code with the lesson's tests, runner settings and dependencies. Whatever the attempt has of
   * those is left out.
   */
  async withTests<Result>(lesson: Lesson, files: FileSet, signal: AbortSignal, trial: Trial<Result>): Promise<Result> {
    const [starter, grader] = [
      await lessonFiles(lesson, 'starter', signal),
      await lessonFiles(lesson, 'grader', signal),
    ];
    const withGrader = (...sets: FileSet[]): FileSet =>
      overlay(...sets.map((set) => filterFiles(set, (name) => !belongsToGrader(name))), grader);
    const packages = filterFiles(starter, (name) => COMMITTED_PACKAGE.test(name));
    const trees = { sources: withGrader(starter), wanted: withGrader(files, packages) };
    return this.installs.withCopy(lesson, trees, signal, (copy, rebuild) =>
      trial(copy.root, (command) => this.run(rebuild + command, lesson, copy, signal)),
    );
  }

  close(): Promise<void> {
    return this.installs.close();
  }

  private run(command: string, lesson: Lesson, place: Copy, signal: AbortSignal): ReturnType<Run> {
    const { project } = this.parts.context;
    return runOwnCommand(command, { project, lesson, place, seconds: lesson.timeout, signal });
  }

  private async gradeFolder(lesson: Lesson, root: string, signal: AbortSignal): Promise<Grade> {
    const trial: Trial<Grade> = (copy, run) => judge(rubricOf(lesson), copy, run);
    try {
      if (lesson.expected) return await this.withTests(lesson, await readWork(root, signal), signal, trial);
      return await this.withGraderFiles(lesson, root, signal, trial);
    } catch (error) {
      signal.throwIfAborted();
      return { outcome: 'error', summary: `The grader could not run. ${messageOf(error)}`, feedback: '' };
    }
  }

  /** A lesson that someone wrote may grade anything in the folder, so all of it is copied. */
  private async withGraderFiles(
    lesson: Lesson,
    root: string,
    signal: AbortSignal,
    trial: Trial<Grade>,
  ): Promise<Grade> {
    const copy = await this.parts.copies.create(root);
    try {
      await copy.moveTo(lesson.commit ? await this.withStarterSettings(lesson, root, signal) : NOW, signal);
      // A copy's own repository has no settings, hooks or reflog, which a lesson about git may look at.
      if (statEntry(path.join(root, '.git'))?.isDirectory()) {
        fs.rmSync(path.join(copy.root, '.git'), { recursive: true, force: true });
        await layOver(path.join(root, '.git'), path.join(copy.root, '.git'), signal);
      }
      await layOver(followLinks(path.join(lesson.folder, 'grader')), copy.root, signal);
      return await trial(copy.root, (command) => this.run(command, lesson, copy, signal));
    } finally {
      await copy.remove();
    }
  }

  /** An older lesson from a commit has all of its tests in its grader, but only some of its runner's settings. */
  private async withStarterSettings(lesson: Lesson, root: string, signal: AbortSignal): Promise<typeof NOW> {
    const own = filterFiles(await readWork(root, signal), belongsToGrader);
    const starter = await lessonFiles(lesson, 'starter', signal);
    return momentOf(root, own, filterFiles(starter, isStarterSetting));
  }

  /** A grader may lack a program that only a right answer leads it to, so running on the starter is not enough to blame. */
  private isToBlame(lesson: Lesson, root: string, signal: AbortSignal): Promise<boolean> {
    return withScratchFolder(async (start) => {
      if (lesson.expected) await layOver(followLinks(path.join(lesson.folder, 'starter')), start, signal);
      else {
        await prepareFolder(lesson, start, this.parts.context, signal);
        if (!lesson.commit && !(await isDamaged(root, start, signal))) return false;
      }
      return (await this.gradeFolder(lesson, start, signal)).outcome !== 'error';
    }).catch(() => {
      signal.throwIfAborted();
      return false;
    });
  }
}
