import fs from 'node:fs';
import path from 'node:path';
import { type Finding, lessonFromCommit, type Workshop } from '../../../src/features/lessons/commits/from-commit.ts';
import { History } from '../../../src/features/lessons/commits/history.ts';
import type { Recipe } from '../../../src/features/lessons/commits/recipe.ts';
import { lessonShell } from '../../../src/features/lessons/lesson-shell.ts';
import { UsageError } from '../../../src/protocol/errors.ts';
import { plural } from '../../../src/protocol/wording.ts';
import type { LiveCairn } from '../../../src/runtime/cairn.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { themeFor } from '../colours.ts';
import type { Flags } from '../flags.ts';
import { startFolder } from '../npm-start.ts';
import { withCairn } from '../open.ts';
import { print, printJson } from '../output.ts';
import { untilSignal } from '../signals.ts';
import { Board } from './board.ts';

export type CommitFlags = Flags & Recipe & { timeout: number; out?: string; force?: boolean };

const SHOWN_OUTPUT_LINES = 4;

function findingLines(
  { commit, subject, lessonId, reason, output }: Finding,
  verbose: boolean,
  theme: Theme,
): string[] {
  const printed =
    output
      ?.split('\n')
      .filter((line) => line.trim())
      .slice(verbose ? 0 : -SHOWN_OUTPUT_LINES) ?? [];
  const verdict = lessonId ? `${lessonId}${reason ? ` (${reason})` : ''}` : `skipped: ${reason}`;
  return [
    `${lessonId ? theme.success('✓') : theme.muted('–')} ${commit.slice(0, 7)} ${sanitizeLine(subject)}`,
    ...[verdict, ...printed.map((line) => `│ ${line}`)].map((line) => theme.muted(`    ${sanitizeLine(line)}`)),
  ];
}

function summary(findings: Finding[], { outFolder, prefix }: Workshop, { out }: CommitFlags): string {
  const reasons = findings.flatMap(({ lessonId, reason }) => (lessonId ? [] : [reason]));
  const made = findings.length - reasons.length;
  const where = out
    ? "Lessons in a project's .cairn/lessons load once you trust it again."
    : `Compare models on them: cairn lessons run '${prefix}-*' -m A -m B --sandbox`;
  return [
    `${made} of ${plural(findings.length, 'commit')} qualified.`,
    ...[...new Set(reasons)].map(
      (reason) => `  ${reasons.filter((other) => other === reason).length} skipped: ${reason}`,
    ),
    ...(made ? [`The lessons are in ${outFolder}.`, where] : []),
  ].join('\n');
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

async function make(cairn: LiveCairn, revisions: string[], flags: CommitFlags, signal: AbortSignal): Promise<void> {
  const { setup, evaluate, timeout, force, out } = flags;
  const history = new History(cairn.project.root, cairn.env, signal);
  const commits = await history.commits(revisions);
  const session = cairn.start({ save: false });
  await session.confinement.ready();
  const theme = themeFor(process.stderr);
  const findings: Finding[] = [];
  let doing = '';
  const workshop: Workshop = {
    ...{ history, recipe: { setup, evaluate }, timeout, force, signal },
    // Whole trees inside the project would be found by its own test runner, and would ask for its trust again.
    outFolder: out ? path.resolve(startFolder(process.env), out) : path.join(cairn.paths.config, 'lessons'),
    prefix:
      path
        .basename(cairn.project.id)
        .replace(/[^\p{L}\p{N}]+/gu, '-')
        .replace(/^-|-$/g, '') || 'commit',
    shell: lessonShell(session.features.lessons.parts.context),
    report(text) {
      doing = text;
    },
  };
  checkOutFolder(workshop.outFolder);
  const board = new Board(() => [
    `${theme.accent('●')} ${findings.length + 1} of ${commits.length} ${theme.muted(doing)}`,
  ]);
  try {
    for (const commit of commits) {
      doing = 'reading the commit';
      const finding = await lessonFromCommit(commit, workshop);
      findings.push(finding);
      board.say(...findingLines(finding, Boolean(flags.verbose), theme));
    }
  } finally {
    board.close();
  }
  if (flags.json) printJson(findings);
  else print(`${process.stdout.isTTY ? '\n' : ''}${summary(findings, workshop, flags)}`);
}

/** `cairn lessons from-commit`. */
export function makeLessons(revisions: string[], flags: CommitFlags): Promise<void> {
  return withCairn(flags, (cairn) => untilSignal((signal) => make(cairn, revisions, flags, signal)));
}
