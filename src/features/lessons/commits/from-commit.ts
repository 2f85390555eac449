import fs from 'node:fs';
import path from 'node:path';
import { dump } from 'js-yaml';
import { CairnError, messageOf } from '../../../protocol/errors.ts';
import { titleFrom } from '../../../store/session-info.ts';
import { isCodeFile, isTestFile, runnableTests } from '../../test-results/index.ts';
import { layOver, withScratchFolder } from '../copy-tree.ts';
import { type Grade, grade } from '../grade.ts';
import { type Lesson, readLesson } from '../lesson.ts';
import { type LessonShell, shellQuote } from '../lesson-shell.ts';
import { prepareFolder, runSetup } from '../prepare.ts';
import type { Change, Commit, History } from './history.ts';
import prompt from './prompt.md';
import { detectRecipe, type Recipe, TESTS } from './recipe.ts';
import { belongsToGrader } from './test-files.ts';

export interface CommitContext {
  history: History;
  /** Where lessons are written, and what their ids start with. */
  outFolder: string;
  prefix: string;
  /** What is given here is not guessed. An empty `setup` means none. */
  recipe: Recipe;
  /** Seconds for each run of the tests. */
  timeout: number;
  /** Makes a lesson again when it exists. */
  force?: boolean;
  shell: LessonShell;
  signal: AbortSignal;
  report(doing: string): void;
}

export interface Finding {
  commit: string;
  subject: string;
  /** Null when the commit was skipped. */
  lessonId: string | null;
  /** Why it was skipped, or not made again. */
  reason: string | null;
  /** What the tests or the setup printed, when that is the cause. */
  output?: string;
}

class Skip extends CairnError {
  readonly output?: string;

  constructor(reason: string, output?: string) {
    super(reason);
    this.output = output;
  }
}

async function qualifyingChanges(commit: Commit, history: History): Promise<Change[]> {
  if (commit.parents.length === 0) throw new Skip('it has no parent to start from');
  if (commit.parents.length > 1) throw new Skip('it is a merge');
  if (!commit.message) throw new Skip('it has no message to be the task');
  const changes = await history.changes(commit);
  if (!changes.some(({ file, deleted }) => isTestFile(file) && !deleted)) throw new Skip('it changes no tests');
  if (!changes.some(({ file }) => isCodeFile(file))) throw new Skip('it changes no code');
  return changes;
}

function recipeFor(changes: Change[], answer: string, given: Recipe): Recipe {
  const testFiles = (deleted: boolean): string[] =>
    changes.filter((change) => change.deleted === deleted && isTestFile(change.file)).map(({ file }) => file);
  const words = (files: string[]): string => files.map((file) => shellQuote(file.replace(/^-/, './-'))).join(' ');
  const tests = runnableTests(testFiles(false));
  const guess = detectRecipe(answer, tests);
  const template = given.evaluate ?? guess.evaluate;
  if (!template) throw new Skip('no test command was found: give one with --evaluate');
  if (template.includes(TESTS) && tests.length === 0) throw new Skip('it changes no test that can be run by name');
  // The start still has the tests that the commit removed, and a right answer may well fail them.
  const removal = testFiles(true).length ? `rm -f ${words(testFiles(true))}; ` : '';
  return {
    setup: (given.setup ?? guess.setup) || undefined,
    evaluate: removal + template.split(TESTS).join(words(tests)),
  };
}

/** Writes the lesson into `folder`, and the commit's own tree into `answer`. */
async function draft(
  commit: Commit,
  changes: Change[],
  folder: string,
  answer: string,
  context: CommitContext,
): Promise<Lesson> {
  const { history, timeout, signal } = context;
  await history.checkOut(commit.id, answer);
  const fields = {
    title: subjectOf(commit),
    commit: commit.id,
    ...recipeFor(changes, answer, context.recipe),
    timeout,
  };
  await history.checkOut(commit.parents[0] ?? '', path.join(folder, 'starter'));
  await layOver(answer, path.join(folder, 'grader'), signal, belongsToGrader);
  const head = dump({ ...fields, task: commit.message }, { lineWidth: -1, skipInvalid: true });
  fs.writeFileSync(path.join(folder, 'lesson.md'), `---\n${head}---\n${prompt}`);
  return readLesson(folder, 'user');
}

/** Grades the start as an attempt that did nothing would be graded, and then the commit itself. */
async function prove(lesson: Lesson, answer: string, { shell, signal, report }: CommitContext): Promise<void> {
  const trial = async (root: string, when: string, prepare: typeof runSetup | typeof prepareFolder): Promise<Grade> => {
    report(`testing ${when} the commit`);
    await prepare(lesson, root, shell, signal).catch((error: unknown) => {
      throw new Skip(`setup fails ${when} it`, messageOf(error));
    });
    const result = await grade(lesson, root, shell, signal);
    if (result.outcome === 'error')
      throw new Skip('its tests cannot run', `${result.feedback}\n${result.summary}`.trim());
    return result;
  };
  const before = await withScratchFolder((root) => trial(root, 'before', prepareFolder));
  if (before.outcome === 'green') throw new Skip('its tests pass before it');
  const after = await trial(answer, 'after', runSetup);
  if (after.outcome === 'red') throw new Skip('its tests fail after it', `${after.feedback}\n${after.summary}`.trim());
}

/** A folder whose name starts with a dot is no lesson, so half of one is never loaded. */
async function moveInto(folder: string, destination: string, signal: AbortSignal): Promise<void> {
  fs.mkdirSync(path.dirname(destination), { recursive: true });
  const partial = fs.mkdtempSync(path.join(path.dirname(destination), '.partial-'));
  try {
    await layOver(folder, partial, signal);
    fs.rmSync(destination, { recursive: true, force: true });
    fs.renameSync(partial, destination);
  } finally {
    fs.rmSync(partial, { recursive: true, force: true });
  }
}

function subjectOf({ message }: Commit): string {
  return titleFrom(message.split('\n', 1)[0] ?? '');
}

/** Makes a lesson of a commit whose tests fail before it and pass after it; otherwise says why not. */
export async function lessonFromCommit(commit: Commit, context: CommitContext): Promise<Finding> {
  const { history, outFolder, prefix, force, signal } = context;
  const lessonId = `${prefix}-${commit.id.slice(0, 7)}`;
  const destination = path.join(outFolder, lessonId);
  const finding: Finding = { commit: commit.id, subject: subjectOf(commit), lessonId, reason: null };
  if (!force && fs.existsSync(destination)) return { ...finding, reason: 'made earlier; --force makes it again' };
  try {
    const changes = await qualifyingChanges(commit, history);
    await withScratchFolder(async (scratch) => {
      const [folder, answer] = [path.join(scratch, lessonId), path.join(scratch, 'answer')];
      await prove(await draft(commit, changes, folder, answer, context), answer, context);
      await moveInto(folder, destination, signal);
    });
    return finding;
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof CairnError)) throw error;
    return {
      ...finding,
      lessonId: null,
      reason: error.message,
      output: error instanceof Skip ? error.output : undefined,
    };
  }
}
