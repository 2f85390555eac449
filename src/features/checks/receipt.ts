import { readCommandLine } from '../../permissions/shell/command-line.ts';
import type { CheckResult, EditedTest, Proof, ReceiptEvent } from '../../protocol/events.ts';
import type { ToolResult } from '../../protocol/tool.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import { hasFailedTest, readTestResults } from '../test-results/index.ts';
import type { Check } from './check.ts';
import { missingProgram } from './compare/missing-program.ts';
import { ranNone } from './compare/ran-none.ts';
import { isTestRun, runsTests } from './detect/test-command.ts';
import type { Progress, TurnState } from './turn-state.ts';

const TESTS = 'tests';
const WORST_FIRST: Array<CheckResult['status']> = ['failed', 'unavailable', 'passed', 'unknown'];

/** What a command of the model's says about the tests; undefined when it ran none. */
export async function testRunOf(
  command: string,
  { text, display }: ToolResult,
  workspace: Workspace,
): Promise<CheckResult | undefined> {
  if (display?.kind !== 'output' || display.exitCode === undefined) return undefined;
  const { commands } = readCommandLine(command, workspace.root, workspace.resolve('~/'));
  if (!commands.some(({ argv }) => runsTests(argv))) return undefined;
  const run = { name: TESTS, command };
  const results = readTestResults(text, workspace.root);
  const program = missingProgram({ exitCode: display.exitCode, output: display.text, shown: '' });
  if (program && results.length === 0) return { ...run, status: 'unavailable', reason: `${program} is not installed` };
  if (results.some(hasFailedTest) || /^(#|ℹ) fail [1-9]|\b[1-9]\d* (failed|failing)\b/m.test(text))
    return { ...run, status: 'failed' };
  if (display.exitCode === 0 && ranNone(text, workspace.root))
    return { ...run, status: 'unknown', reason: 'the command ran none' };
  if (await isTestRun(command)) return { ...run, status: display.exitCode === 0 ? 'passed' : 'failed' };
  return { ...run, status: 'unknown', reason: 'the rest of the command line hid their exit status' };
}

function stale({ name, command, status }: CheckResult): CheckResult {
  return { name, command, status: 'stale', reason: `${status === 'failed' ? 'failed' : 'ran'} before the last change` };
}

export interface ReceiptParts {
  state: TurnState;
  /** What should have run. */
  due: Check[];
  /** Whether the project has tests that the change calls for. */
  hasTests: boolean;
  editedTests: EditedTest[];
}

/** The state of the checks and the tests for the files as they are now. Undefined when earlier events have said it all. */
export function receiptOf({ state, due, hasTests, editedTests }: ReceiptParts): ReceiptEvent | undefined {
  const isFresh = ({ changes }: Progress): boolean => changes === state.progress.changes;
  const ran = [...state.results.values()].map((last) =>
    isFresh(last) || !/passed|failed/.test(last.result.status) ? last.result : stale(last.result),
  );
  const unrun = due.filter(({ command }) => command && !state.results.has(command));
  const checks = [...ran, ...unrun.map(({ name, command }): CheckResult => ({ name, command, status: 'unrun' }))];

  const outdated = (result: Proof): Proof => ({
    verdict: 'unknown',
    tests: result.tests,
    reason: 'files changed after it was made',
  });
  const proof = state.proof && (isFresh(state.proof) ? state.proof.result : outdated(state.proof.result));
  const runs = [...state.testRuns.values()];
  const fresh = runs.filter(isFresh).map(({ result }) => result);
  const worst = WORST_FIRST.flatMap((wanted) => fresh.filter(({ status }) => status === wanted))[0];
  const covered =
    (proof && proof.verdict !== 'unknown') ||
    checks.some(({ name, command = '' }) => name === 'test' || runsTests(command.split(' ')));
  const last = runs.at(-1)?.result;
  if (worst?.status === 'failed' ? proof?.verdict !== 'failing' : !covered) {
    const tests = worst ?? (last ? stale(last) : hasTests && { name: TESTS, status: 'unrun' as const });
    if (tests && (state.paths.size > 0 || tests.status === 'failed')) checks.push(tests);
  }
  const isNews =
    checks.some((check) => !state.announced.includes(check)) || proof !== state.proof?.result || editedTests.length > 0;
  return isNews ? { type: 'receipt', checks, proof, editedTests } : undefined;
}
