import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../../protocol/errors.ts';
import type { Runner } from '../batch/runner.ts';
import { DEFAULT_GRADING_SECONDS } from '../lesson.ts';
import { lessonShell } from '../lesson-shell.ts';
import { type CommitContext, type Finding, lessonFromCommit } from './from-commit.ts';
import { History } from './history.ts';
import type { Recipe } from './recipe.ts';

/** A `setup` or `evaluate` command that is not given is detected. */
export interface CommitOptions extends Recipe {
  /** Where the lessons are written. The default is among the user's own. */
  folder?: string;
  /** Seconds for each run of the tests. */
  timeout?: number;
  /** Makes a lesson again when it exists. */
  force?: boolean;
  signal?: AbortSignal;
  /** `number` counts the commits from 1. */
  onProgress?(progress: { number: number; of: number; doing: string }): void;
  onFinding?(finding: Finding): void;
}

export interface CommitLessons {
  /** One for each commit, oldest first. */
  findings: Finding[];
  folder: string;
  /** What the lessons' ids start with, before a dash. */
  prefix: string;
}

/** Refuses before any test is run, and makes no folder, since no commit may qualify. */
function checkOutFolder(outFolder: string): void {
  let nearest = outFolder;
  while (!fs.existsSync(nearest)) nearest = path.dirname(nearest);
  try {
    fs.accessSync(`${nearest}/.`, fs.constants.W_OK);
  } catch {
    throw new UsageError(`${nearest} is not a folder that you can write in. Name another with --out.`);
  }
}

function prefixOf(projectId: string): string {
  const words = path.basename(projectId).replace(/[^\p{L}\p{N}]+/gu, '-');
  return words.replace(/^-|-$/g, '') || 'commit';
}

export async function makeLessons(runner: Runner, revisions: string[], options: CommitOptions): Promise<CommitLessons> {
  const { project } = runner;
  const { setup, evaluate, force, timeout = DEFAULT_GRADING_SECONDS, signal = new AbortController().signal } = options;
  const history = new History(project.root, project.env, signal);
  const commits = await history.commits(revisions);
  // Whole trees inside the project would be found by its own test runner, and would ask for its trust again.
  const folder = path.resolve(project.cwd, options.folder ?? path.join(project.paths.config, 'lessons'));
  const findings: Finding[] = [];
  const session = runner.start({ save: false });
  try {
    const { context } = session.features.lessons.parts;
    // A sandbox that cannot start is one error, and not a reason to skip each commit.
    await context.workspaceAt(context.workspace.root);
    checkOutFolder(folder);
    const commitContext: CommitContext = {
      ...{ history, recipe: { setup, evaluate }, timeout, force, signal },
      outFolder: folder,
      prefix: prefixOf(project.id),
      shell: lessonShell(context),
      report: (doing) => options.onProgress?.({ number: findings.length + 1, of: commits.length, doing }),
    };
    for (const commit of commits) {
      commitContext.report('reading the commit');
      const finding = await lessonFromCommit(commit, commitContext);
      findings.push(finding);
      options.onFinding?.(finding);
    }
    return { findings, folder, prefix: commitContext.prefix };
  } finally {
    await session.close();
  }
}
