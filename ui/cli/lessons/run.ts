import {
  type BatchWatcher,
  type Cairn,
  type LessonAttempt,
  type LessonResult,
  type Lessons,
  type Shard,
  UsageError,
} from '../../../src/index.ts';
import { COLUMN_GAP, naturalWidths } from '../../text/columns.ts';
import { formatDuration, plural } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { pad } from '../../text/width.ts';
import { wrap } from '../../text/wrap.ts';
import { themeFor } from '../colours.ts';
import type { Flags } from '../flags.ts';
import { EXIT_STATUS } from '../headless/turn.ts';
import { withCairn } from '../open.ts';
import { printJson, warn } from '../output.ts';
import { untilSignal } from '../signals.ts';
import { ProgressBoard } from './board.ts';
import { reportFile } from './report-file.ts';
import { bar, mark, scoreLines } from './scores.ts';

export type RunFlags = Flags & {
  attempts: number;
  jobs: number;
  timeout: number;
  shard?: Shard;
  passAt?: number;
  fresh?: boolean;
  report?: string;
};

const PROGRESS_CELLS = 20;
const SHOWN_WARNINGS = 5;
const INDENT = '  ';

const cellsOf = ({ lesson, model, number }: LessonAttempt): string[] =>
  [lesson.name, model, `#${number}`].map((cell) => sanitizeLine(cell));

/** A line for each finished attempt, above those that are under way. */
class Progress implements BatchWatcher {
  readonly board = new ProgressBoard(() => this.liveLines());
  attempts: LessonAttempt[] = [];
  private readonly theme = themeFor(process.stderr);
  private readonly running = new Map<LessonAttempt, { since: number; doing: string }>();
  private readonly explained = new Set<string>();
  private widths: number[] = [];
  private done = 0;

  began(attempts: LessonAttempt[], kept: number): void {
    this.widths = naturalWidths(attempts.map(cellsOf));
    this.attempts = attempts;
    this.done = kept;
    if (kept)
      this.board.say(
        `Resuming: ${kept} of ${plural(this.attempts.length, 'attempt')} finished earlier. --fresh starts again.`,
      );
  }

  working(attempt: LessonAttempt, doing: string): void {
    this.running.set(attempt, { since: this.running.get(attempt)?.since ?? Date.now(), doing });
  }

  finished(attempt: LessonAttempt, { outcome, sessionId, note, ms, warnings }: LessonResult): void {
    const { theme } = this;
    this.running.delete(attempt);
    this.done += 1;
    const line = `${mark(outcome, theme)} ${outcome.padEnd(5)}  ${this.nameOf(attempt)}  ${theme.muted(`${formatDuration(ms)} · ${sessionId}`)}`;
    const doubts = warnings.map((text) => INDENT + theme.warning(sanitizeLine(text)));
    this.board.say(line, ...(outcome === 'error' ? this.explain(note) : doubts));
  }

  private nameOf(attempt: LessonAttempt): string {
    return cellsOf(attempt)
      .map((cell, column) => pad(cell, this.widths[column] ?? 0))
      .join(COLUMN_GAP);
  }

  /** A wrong key fails every attempt in the same way, which is worth saying once. */
  private explain(note: string): string[] {
    if (this.explained.has(note)) return [];
    this.explained.add(note);
    const width = (process.stderr.columns || Number.POSITIVE_INFINITY) - INDENT.length;
    return note
      .split('\n')
      .flatMap((text) => wrap(sanitizeLine(text), width))
      .map((text) => INDENT + this.theme.muted(text));
  }

  private liveLines(): string[] {
    const { theme, done } = this;
    const total = this.attempts.length;
    const rows = [...this.running].map(([attempt, { since, doing }]) => {
      const elapsed = `${Math.floor((Date.now() - since) / 1000)}s`;
      return `${theme.accent('●')} ${elapsed.padEnd(5)}  ${this.nameOf(attempt)}  ${theme.muted(sanitizeLine(doing.slice(0, 200)))}`;
    });
    const stop = theme.faint('· ctrl+c to stop');
    return total ? [...rows, '', `${bar(done / total, PROGRESS_CELLS, theme)} ${done} of ${total} ${stop}`] : [];
  }
}

function printResults(lessons: Lessons, results: LessonResult[], flags: RunFlags): void {
  const { stdout } = process;
  if (flags.json) printJson(results);
  else if (results.length) {
    const width = (stdout.isTTY && stdout.columns) || Number.POSITIVE_INFINITY;
    const k = flags.passAt ?? flags.attempts;
    const lines = scoreLines(results, lessons.scores(results, k), k, width, themeFor(stdout));
    stdout.write(`${stdout.isTTY ? '\n' : ''}${lines.join('\n')}\n`);
  }
}

/** A report has the reasons in full. */
function warnOfLessons(lessons: Lessons, attempts: LessonAttempt[]): void {
  const flagged = [...new Set(attempts.map(({ lesson }) => lesson))].flatMap((lesson) =>
    lessons.warnings(lesson).map((warning) => `${lesson.name}: ${warning}`),
  );
  for (const line of flagged.slice(0, SHOWN_WARNINGS)) warn(sanitizeLine(line));
  if (flagged.length > SHOWN_WARNINGS) warn(`And ${flagged.length - SHOWN_WARNINGS} more, which a --report lists.`);
}

async function run(cairn: Cairn, ids: string[], flags: RunFlags, signal: AbortSignal): Promise<void> {
  const { model: models, attempts, shard, timeout: seconds, jobs } = flags;
  const resumption = flags.fresh ? 'never' : flags.continue || flags.resume ? 'always' : 'interrupted';
  const report = flags.report === undefined ? undefined : reportFile(flags.report);
  const lessons = await cairn.lessons();
  const watcher = new Progress();
  const results = await lessons
    .run(ids, { models, attempts, shard, seconds, jobs, resumption, signal, watcher })
    .finally(() => watcher.board.close());
  printResults(lessons, results, flags);
  warnOfLessons(lessons, watcher.attempts);
  if (report && results.length > 0) {
    await report.write(
      lessons.report(results, { format: report.format, k: flags.passAt ?? attempts, partial: signal.aborted }),
    );
    warn(`Wrote the report to ${flags.report}.`);
  }
  if (signal.aborted) {
    warn('Interrupted. Repeat the command to run the attempts that are left.');
    process.exitCode = EXIT_STATUS.interrupted;
  } else if (results.length === 0) warn('This shard has no attempts: there are more shards than attempts.');
}

/** `cairn lessons run`. */
export function runLessons(ids: string[], flags: RunFlags): Promise<void> {
  if (!flags.yes && !flags.sandbox)
    throw new UsageError(
      'A batch run has nobody to approve commands. Add --sandbox to confine them, or --yes to let them run unconfined.',
    );
  if ((flags.passAt ?? 0) > flags.attempts)
    throw new UsageError(`pass@${flags.passAt} needs at least ${flags.passAt} attempts. Raise --attempts.`);
  const mode = flags.mode ?? (flags.yes ? 'auto' : 'edits');
  return withCairn(flags, (cairn) => untilSignal((signal) => run(cairn, ids, flags, signal)), { mode });
}
