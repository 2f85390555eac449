import fs from 'node:fs';
import path from 'node:path';
import { dump } from 'js-yaml';
import { isWithin } from '../../../platform/fs/paths.ts';
import { UsageError } from '../../../protocol/errors.ts';
import { titleFrom } from '../../../store/session-info.ts';
import { isTestFile, runnableTests } from '../../test-results/index.ts';
import type { LessonParts } from '../binding.ts';
import { layOver, placeWhole } from '../copy-tree.ts';
import { type FileSet, filterFiles, readFileSet, stampOf, textOf, writeFileSet } from '../file-set.ts';
import { EXPECTED_FILE, type Expected } from '../grading/expected.ts';
import { Grader } from '../grading/grader.ts';
import { belongsToGrader } from '../grading/runner-settings.ts';
import { DEFAULT_GRADING_SECONDS, type Lesson, readLesson } from '../lesson.ts';
import { registriesIn } from '../registries.ts';
import { withScratchFolder } from '../scratch.ts';
import { newNamesIn } from './new-names.ts';
import { prove, Skip } from './prove.ts';
import { detectRecipe, type Recipe, TESTS, withTests } from './recipe.ts';

/** A `setup` or `evaluate` command that is not given is detected. An empty `setup` means none. */
export interface MakingOptions extends Recipe {
  /** Where lessons are written. The default is among the user's own. */
  folder?: string;
  /** Seconds for each run of the tests. */
  timeout?: number;
  /** Makes a lesson again when it exists. */
  force?: boolean;
  signal?: AbortSignal;
}

/** A change to code and tests, which may make a lesson. */
export interface Candidate {
  id: string;
  task: string;
  /** For the system prompt. */
  prompt: string;
  origin: { commit: string } | { session: string };
  /** Writes the files as they were before the change, and after it, into two new folders. */
  writeTrees(starter: string, answer: string): Promise<void>;
  report(doing: string): void;
}

export const titleOf = (task: string): string => titleFrom(task.split('\n', 1)[0] ?? '');

/** Refuses before any test is run, and makes no folder, since no lesson may be made. */
function checkOutFolder(outFolder: string): void {
  let nearest = outFolder;
  while (!fs.existsSync(nearest)) nearest = path.dirname(nearest);
  try {
    fs.accessSync(`${nearest}/.`, fs.constants.W_OK);
  } catch {
    throw new UsageError(`${nearest} is not a folder that you can write in. Name another with --out.`);
  }
}

/** Makes lessons of one project's changes. They share their installs until it is closed. */
export class LessonMaker {
  readonly folder: string;
  /** What the lessons' ids start with, before a dash. */
  readonly prefix: string;
  readonly signal: AbortSignal;
  private readonly parts: LessonParts;
  private readonly options: MakingOptions;
  private readonly grader: Grader;

  constructor(parts: LessonParts, options: MakingOptions) {
    const { cwd, paths, id } = parts.context.project;
    this.parts = parts;
    this.options = options;
    this.grader = new Grader(parts);
    this.signal = options.signal ?? new AbortController().signal;
    // Whole trees inside the project would be found by its own test runner, and would ask for its trust again.
    this.folder = path.resolve(cwd, options.folder ?? path.join(paths.config, 'lessons'));
    this.prefix =
      path
        .basename(id)
        .replace(/[^\p{L}\p{N}]+/gu, '-')
        .replace(/^-|-$/g, '') || 'commit';
  }

  /** A sandbox that cannot start is one error, and not a reason to skip each change. */
  async checkReady(): Promise<void> {
    const { workspaceAt, workspace } = this.parts.context;
    await workspaceAt(workspace.root);
    checkOutFolder(this.folder);
  }

  /** Whether a lesson is there, and is not to be made again. */
  keeps(id: string): boolean {
    return !this.options.force && fs.existsSync(path.join(this.folder, id));
  }

  /** Throws a `Skip` unless the tests fail before the change and pass after it. */
  make(candidate: Candidate): Promise<Lesson> {
    const { grader, signal } = this;
    return withScratchFolder(async (scratch) => {
      const [draft, tree] = [path.join(scratch, candidate.id), path.join(scratch, 'answer')];
      await candidate.writeTrees(path.join(draft, 'starter'), tree);
      const starter = await readFileSet(path.join(draft, 'starter'), signal);
      const answer = await readFileSet(tree, signal);
      const changed = filterFiles(answer, (name, entry) => stampOf(entry) !== stampOf(starter.get(name)));
      const tests = runnableTests([...changed.keys()].filter(isTestFile));
      await writeFileSet(filterFiles(answer, belongsToGrader), path.join(draft, 'grader'), signal);
      fs.writeFileSync(path.join(draft, 'lesson.md'), this.describe(candidate, this.recipeFor(tree, tests), answer));
      const record = (expected: Partial<Expected>): void =>
        fs.writeFileSync(path.join(draft, EXPECTED_FILE), `${JSON.stringify(expected, null, 2)}\n`);
      record({ passing: [] });
      const proving = { grader, signal, report: candidate.report };
      const evidence = await prove(readLesson(draft, 'user'), { starter, answer, tests }, proving);
      record({ ...evidence, newNames: newNamesIn(starter, answer) });
      const destination = path.join(this.folder, candidate.id);
      await placeWhole(destination, (partial) => layOver(draft, partial, signal));
      return readLesson(destination, 'user');
    });
  }

  close(): Promise<void> {
    return this.grader.close();
  }

  private recipeFor(answer: string, tests: string[]): Recipe {
    const { setup, evaluate } = this.options;
    const guess = detectRecipe(answer, tests);
    if (evaluate?.includes(TESTS) && tests.length === 0) throw new Skip('it changes no test that can be run by name');
    if (!evaluate && !guess.evaluate) throw new Skip('no test command was found: give one with --evaluate');
    return {
      setup: (setup ?? guess.setup) || undefined,
      evaluate: evaluate ? withTests(evaluate, tests) : guess.evaluate,
    };
  }

  private describe({ task, prompt, origin }: Candidate, recipe: Recipe, answer: FileSet): string {
    const { project, workspace } = this.parts.context;
    // Code that has to be confined does not get to choose its own hosts.
    const settings = workspace.sandboxed() ? [] : ['.npmrc', '.yarnrc.yml'].map((name) => textOf(answer.get(name)));
    const hosts = [...new Set(settings.flatMap(registriesIn))];
    const fields = {
      title: titleOf(task),
      ...origin,
      // A lesson that is shared with its project has no use for this machine's path.
      repository: isWithin(project.root, this.folder) ? undefined : project.root,
      ...recipe,
      hosts: recipe.setup && hosts.length > 0 ? hosts : undefined,
      timeout: this.options.timeout ?? DEFAULT_GRADING_SECONDS,
      task,
    };
    return `---\n${dump(fields, { lineWidth: -1, skipInvalid: true })}---\n${prompt}`;
  }
}
