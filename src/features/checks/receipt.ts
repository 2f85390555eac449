import type { CheckResult, EditedTest, Proof, ReceiptEvent } from '../../protocol/events.ts';
import type { Check } from './check.ts';
import { runsTests } from './detect/test-command.ts';
import { TESTS } from './test-run.ts';
import type { Progress, TurnState } from './turn-state.ts';

const WORST_FIRST: Array<CheckResult['status']> = ['failed', 'unavailable', 'passed', 'unknown'];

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
  const fresh = runs
    .filter(isFresh)
    .toSorted((a, b) => Number(b.whole) - Number(a.whole))
    .map(({ result }) => result);
  const worst = WORST_FIRST.flatMap((wanted) => fresh.filter(({ status }) => status === wanted))[0];
  const hasCheck = checks.some(({ name, command = '' }) => name === 'test' || runsTests(command.split(' ')));
  const covered = (proof && proof.verdict !== 'unknown') || hasCheck;
  const last = runs.at(-1)?.result;
  // That some tests pass now says nothing of those that the whole suite failed.
  const suite = runs.findLast(({ whole, result }) => whole && /passed|failed/.test(result.status));
  const hidden = suite?.result.status === 'failed' && !isFresh(suite) && worst?.status !== 'failed' && !hasCheck;
  const rerun = runs.some((run) => run.whole && isFresh(run));
  if (hidden && !rerun) checks.push(stale(suite.result));
  else if (worst?.status === 'failed' ? proof?.verdict !== 'failing' : !covered) {
    const tests = worst ?? (last ? stale(last) : hasTests && { name: TESTS, status: 'unrun' as const });
    if (tests && (state.paths.size > 0 || tests.status === 'failed')) checks.push(tests);
  }
  const isNews =
    checks.some((check) => !state.announced.includes(check)) || proof !== state.proof?.result || editedTests.length > 0;
  return isNews ? { type: 'receipt', checks, proof, editedTests } : undefined;
}
