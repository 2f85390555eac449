import { existsSync } from 'node:fs';
import path from 'node:path';
import type { CheckResult } from '../../../protocol/events.ts';
import { plural, someOf } from '../../../protocol/wording.ts';
import { isCodeFile } from '../../test-results/index.ts';
import type { PastMoment } from '../../undo/index.ts';
import { clip, type Execution } from '../execute.ts';
import { definitionOf, ensureMovable, INSTALLED, type Inquiry, reasonOf, separateBuild } from '../inquiry.ts';
import { UnknownError } from '../replay.ts';
import { missingProgram } from './missing-program.ts';
import { type Problem, readProblems } from './problems.ts';
import { hashOf, type KnownResult, type RememberedResults } from './remembered.ts';
import { stoppedEarly } from './stopped-early.ts';

const LACKS_FILE = /cannot find|could not resolve|no such file|ENOENT|not found|no module named|TS6305/i;

export interface Comparison extends Inquiry {
  name: string;
  command: string;
  remembered: RememberedResults;
  /** Whether a background job may have changed files that no step recorded. */
  hadJobs: boolean;
}

export function unavailable(program: string): Partial<CheckResult> {
  return { status: 'unavailable', reason: `${program} is not installed`, output: undefined };
}

const known = ({ exitCode = -1 }: Execution, problems: Problem[]): KnownResult => ({
  exitCode,
  problems: exitCode === 0 ? [] : problems.map(({ key }) => hashOf(key)),
});

async function runBefore(moment: PastMoment, now: Execution, comparison: Comparison): Promise<KnownResult> {
  const { name, command, workspace, replay, approvals, turn, hadJobs } = comparison;
  await ensureMovable(command, comparison);
  const { leftOut, newer, unrecorded } = await replay.moveTo(moment, `Running ${name} on the files as they were`, turn);
  const unsure = [...newer, ...(hadJobs ? unrecorded : [])];
  if (unsure.length) throw new UnknownError(`${someOf(unsure)} changed, and no copy of the earlier state was kept`);
  const copy = await replay.root();
  let ran = await (leftOut.length ? replay.build(command, turn) : replay.run(command, turn));
  const lacking = (): string[] =>
    ran.exitCode !== 0 && LACKS_FILE.test(ran.output)
      ? leftOut.filter((file) => !existsSync(path.join(copy, file)))
      : [];
  const build = separateBuild(workspace.root);
  if (lacking().length && build && build !== command) {
    await approvals.permit(
      { command: build, purpose: 'Cairn builds a copy of the earlier files, to tell old errors from new.' },
      turn,
    );
    await replay.build(build, turn);
    ran = await replay.run(command, turn);
  }
  // What was left out explains a missing file only if the complaint is about it, or about a package that it belongs to.
  const needed = lacking().filter((file) => file.includes('/') || ran.output.includes(file));
  if (needed.length) throw new UnknownError(`the copy lacks the ignored ${someOf(needed)}`);
  const program = missingProgram(ran);
  if (program && !missingProgram(now)) throw new UnknownError(`the copy could not run ${program}`);
  if (ran.incomplete) throw new UnknownError(`on the earlier files ${ran.incomplete}`);
  return known(ran, readProblems(ran.output, workspace.root, copy));
}

async function baselineOf(now: Execution, comparison: Comparison): Promise<KnownResult> {
  const { command, past, step, turn, remembered, hadJobs } = comparison;
  const moment = await past.before(step, turn.signal);
  if (moment.lost) throw new UnknownError(moment.lost);
  if (past.touchedFrom(step).size === 0) throw new UnknownError('no checkpoint holds the files as they were');
  const digest = moment.digest();
  const result = (hadJobs ? undefined : remembered.get(command, digest)) ?? (await runBefore(moment, now, comparison));
  remembered.set(command, digest, result);
  return result;
}

function beyond(problems: Problem[], old: string[]): Problem[] {
  const left = new Map<string, number>();
  for (const hash of old) left.set(hash, (left.get(hash) ?? 0) + 1);
  return problems.filter(({ key }) => {
    const hash = hashOf(key);
    const count = left.get(hash) ?? 0;
    left.set(hash, count - 1);
    return count <= 0;
  });
}

function newFirst(fresh: Problem[], all: Problem[], ran: Execution): Partial<CheckResult> {
  const counted = (problems: Problem[]): number => problems.filter(({ kind }) => kind !== 'line').length;
  const [newErrors, oldErrors] = [counted(fresh), counted(all) - counted(fresh)];
  const listed = clip(fresh.map(({ text }) => text).join('\n'));
  if (fresh.every(({ kind }) => kind === 'diagnostic'))
    return {
      newErrors,
      oldErrors,
      output: `${listed}\n[Left out: ${plural(oldErrors, 'error')} from before the change.]`,
    };
  return { newErrors, oldErrors, output: `New since the change:\n${listed}\n\nThe whole output:\n${ran.shown}` };
}

async function compare(ran: Execution, comparison: Comparison): Promise<Partial<CheckResult>> {
  const { command, workspace, past, step, turn, remembered } = comparison;
  const { root } = workspace;
  const touched = [...past.touchedFrom(step)];
  const program = missingProgram(ran);
  if (program) {
    const definition = definitionOf(command, workspace);
    const couldRemove = (file: string): boolean =>
      definition.includes(file) || INSTALLED.test(file) || path.basename(file) === path.basename(program);
    if (!touched.some(couldRemove)) return unavailable(program);
  }
  if (ran.incomplete) throw new UnknownError(ran.incomplete);
  const problems = readProblems(ran.output, root, root);
  const before = await baselineOf(ran, comparison);
  // These files are the baseline of the next change.
  remembered.set(command, await past.digest(turn.signal), known(ran, problems));
  if (before.exitCode === 0) return {};
  const fresh = beyond(problems, before.problems);
  if (fresh.length) return fresh.length === problems.length ? {} : newFirst(fresh, problems, ran);
  if (program) return unavailable(program);
  if (problems.length === 0) throw new UnknownError('it failed then too, but prints nothing to compare');
  const isPlain = problems.every(({ kind }) => kind === 'line');
  if (isPlain && before.exitCode !== ran.exitCode) throw new UnknownError('it failed then too, with another exit code');
  const why = stoppedEarly({ command, output: ran.output, problems, root }, touched.filter(isCodeFile));
  if (why) return { reason: `it failed before too, but stops early: ${why}` };
  return { old: true, oldErrors: isPlain ? undefined : problems.filter(({ kind }) => kind !== 'line').length };
}

/** What a comparison with the files before the change adds to the result of a failed check. */
export function compareWithBaseline(ran: Execution, comparison: Comparison): Promise<Partial<CheckResult>> {
  return compare(ran, comparison).catch((error: unknown) => ({
    reason: `not compared with the earlier files: ${reasonOf(error, comparison.turn)}`,
  }));
}
