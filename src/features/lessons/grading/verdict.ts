import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { shellQuote } from '../../../platform/process/quote.ts';
import { plural, someOf } from '../../../protocol/wording.ts';
import type { CommandOutcome } from '../../../protocol/workspace.ts';
import { readTestResults, type TestResult, testId, VERBOSE_TESTS } from '../../test-results/index.ts';
import { NOT_STARTED } from '../not-started.ts';
import type { Expected } from './expected.ts';

export interface Grade {
  outcome: 'green' | 'red' | 'error';
  /** Why, in one sentence. */
  summary: string;
  /** What the grader printed. */
  feedback: string;
  /** The tests that it named, for a lesson that expects some. */
  tests?: TestResult[];
}

/** How one lesson is graded. With no `evaluate` command, the `script` is run by the `scriptRunner`. */
export interface Rubric extends Partial<Pick<Expected, 'passing' | 'scripts'>> {
  evaluate?: string;
  script: string;
  scriptRunner: string;
  timeout: number;
}

/** `whole` is the output with nothing cut from its middle. */
export type Ran = CommandOutcome & { whole: string };
export type Run = (command: string) => Promise<Ran>;

/** An interpreter whose script is missing exits as if the script had failed. */
const INTERPRETED = /^(?:(?:ba|da|z)?sh|node(?: --test)?|python[\d.]*|ruby|perl) +(\w[\w./-]*\.\w+)(?: |$)/;

const SCRIPT_VERDICTS = {
  green: 'lesson.mjs passed it.',
  red: 'lesson.mjs failed it.',
  error: 'lesson.mjs could not run.',
};

const FAILING_LINES: Array<[file: RegExp, line: string]> = [
  [/\.[cm]?[jt]sx?$/, ";throw new Error('The end was reached.');"],
  [/\.py$/, "raise Exception('The end was reached.')"],
  [/\.rb$/, "raise 'The end was reached.'"],
  [/\.sh$/, 'exit 1'],
];

/** A solution that hangs or crashes its grader has failed, and must count against its model. */
function cutShort({ ended, output }: CommandOutcome, { timeout }: Rubric): Grade {
  const summary =
    ended === 'timeout' ? `Grading was stopped at its time limit of ${timeout} s.` : 'Grading ended with no verdict.';
  return { outcome: 'red', summary, feedback: output };
}

export function passedIn(tests: readonly TestResult[] = []): string[] {
  return tests.filter(({ outcome }) => outcome === 'passed').map(testId);
}

/** The names that are left when each of `others` has cancelled one. */
export function without(names: readonly string[], others: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const name of others) counts.set(name, (counts.get(name) ?? 0) + 1);
  return names.filter((name) => {
    const count = counts.get(name) ?? 0;
    counts.set(name, count - 1);
    return count <= 0;
  });
}

export function canFailAtEnd(file: string): boolean {
  return FAILING_LINES.some(([pattern]) => pattern.test(file));
}

/** Runs the tests with a failure added to the end of one file. If they pass all the same, that end is never reached. */
export async function reachesEnd(file: string, evaluate: string, root: string, run: Run): Promise<boolean> {
  const [target, line] = [path.join(root, file), FAILING_LINES.find(([pattern]) => pattern.test(file))?.[1]];
  // The solution has run by now, and may have put a link in the test's place or on the way to it.
  const isOwn = (): boolean => fs.existsSync(target) && fs.realpathSync(target) === target;
  if (!isOwn()) return false;
  const { size } = fs.statSync(target);
  fs.appendFileSync(target, `\n${line}\n`);
  const { exitCode } = await run(evaluate);
  if (isOwn()) fs.truncateSync(target, size);
  return exitCode !== 0;
}

/** With no names to expect, two runners still show that they were cut off: pytest names nothing, and Node only a file. */
function wasCutOff(tests: readonly TestResult[], command: string, root: string): boolean {
  if (/\bpytest\b[^|>]*$/.test(command)) return tests.length === 0;
  return tests.some(({ name, file = '' }) => {
    const source = path.join(root, file);
    const isSuite = !name && /[._-](test|spec)\.\w+$/.test(file) && fs.existsSync(source);
    return isSuite && fs.readFileSync(source, 'utf8').includes('node:test');
  });
}

async function gradeByCommand(rubric: Rubric, command: string, root: string, run: Run): Promise<Grade> {
  const { passing, scripts = [] } = rubric;
  const script = INTERPRETED.exec(command)?.[1];
  const absent = script && !fs.existsSync(path.join(root, script));
  const ran = await run(passing ? VERBOSE_TESTS + command : command);
  const { exitCode, output: feedback } = ran;
  if (exitCode === undefined) return cutShort(ran, rubric);
  const tests = passing && readTestResults(ran.whole, root);
  const verdict = (outcome: Grade['outcome'], summary: string): Grade => ({ outcome, summary, feedback, tests });
  if (exitCode !== 0 && absent) return verdict('error', `The grader could not run: there is no ${script}.`);
  if (NOT_STARTED.includes(exitCode)) return verdict('error', `The grader could not run (exit ${exitCode}).`);
  const missing = without(passing ?? [], passedIn(tests));
  if (missing.length > 0) {
    const names = someOf(missing, { most: 3, separator: '; ' });
    return verdict('red', `${missing.length} of ${plural(passing?.length ?? 0, 'test')} did not pass: ${names}.`);
  }
  if (exitCode !== 0) return verdict('red', `The grader failed it (exit ${exitCode}).`);
  if (tests && passing.length === 0 && wasCutOff(tests, command, root))
    return verdict('red', 'The grader exited 0 before it had run its tests.');
  for (const file of scripts)
    if (!(await reachesEnd(file, command, root, run)))
      return verdict('red', `The grader exited 0 without running ${file} to its end.`);
  return verdict(
    'green',
    passing?.length ? `${plural(passing.length, 'test')} ran and passed.` : 'The grader passed it.',
  );
}

/** The script may load the solution, which can exit 0, so the verdict is a line that only the runner can write. */
async function gradeByScript(rubric: Rubric, run: Run): Promise<Grade> {
  const seal = randomUUID();
  const ran = await run([process.execPath, rubric.scriptRunner, rubric.script, seal].map(shellQuote).join(' '));
  const [feedback = '', verdict = ''] = ran.output.split(seal);
  const outcome = (['green', 'red', 'error'] as const).find((word) => verdict.startsWith(word));
  return outcome ? { outcome, summary: SCRIPT_VERDICTS[outcome], feedback: feedback.trim() } : cutShort(ran, rubric);
}

/** Grades a folder that holds the grader's files already, and whose links are resolved. `run` runs a command there. */
export function judge(rubric: Rubric, root: string, run: Run): Promise<Grade> {
  return rubric.evaluate ? gradeByCommand(rubric, rubric.evaluate, root, run) : gradeByScript(rubric, run);
}
