import path from 'node:path';
import type { Cairn, CommitFinding, CommitLessons, MakingOptions } from '../../../src/index.ts';
import { plural } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { themeFor } from '../colours.ts';
import type { Flags } from '../flags.ts';
import { startFolder } from '../npm-start.ts';
import { withCairn } from '../open.ts';
import { print, printJson } from '../output.ts';
import { untilSignal } from '../signals.ts';
import { ProgressBoard } from './board.ts';

export type MakingFlags = Flags & { setup?: string; evaluate?: string; timeout: number; out?: string; force?: boolean };
type CommitFlags = MakingFlags & { jobs?: number };

const SHOWN_OUTPUT_LINES = 4;

export function makingOptions(
  { setup, evaluate, timeout, force, out }: MakingFlags,
  signal: AbortSignal,
): MakingOptions {
  return {
    setup,
    evaluate,
    timeout,
    force,
    signal,
    folder: out ? path.resolve(startFolder(process.env), out) : undefined,
  };
}

function findingLines(
  { commit, subject, lessonId, reason, output, warnings }: CommitFinding,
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
    ...warnings.map((warning) => theme.warning(`    ${sanitizeLine(warning)}`)),
  ];
}

function summary({ findings, folder, prefix }: CommitLessons, { out }: CommitFlags): string {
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
    ...(made ? [`The lessons are in ${folder}.`, where] : []),
  ].join('\n');
}

async function make(cairn: Cairn, revisions: string[], flags: CommitFlags, signal: AbortSignal): Promise<void> {
  const lessons = await cairn.lessons();
  const theme = themeFor(process.stderr);
  const live = new Map<number, string>();
  const board = new ProgressBoard(() => [...live.values()]);
  const made = await lessons
    .fromCommits(revisions, {
      ...makingOptions(flags, signal),
      jobs: flags.jobs,
      onProgress({ number, of, doing }) {
        live.set(number, `${theme.accent('●')} ${number} of ${of} ${theme.muted(doing)}`);
      },
      onFinding(finding, number) {
        live.delete(number);
        board.say(...findingLines(finding, Boolean(flags.verbose), theme));
      },
    })
    .finally(() => board.close());
  if (flags.json) printJson(made.findings);
  else print(`${process.stdout.isTTY ? '\n' : ''}${summary(made, flags)}`);
}

/** `cairn lessons from-commit`. */
export function makeLessons(revisions: string[], flags: CommitFlags): Promise<void> {
  return withCairn(flags, (cairn) => untilSignal((signal) => make(cairn, revisions, flags, signal)));
}
