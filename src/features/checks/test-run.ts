import { readCommandLine, type SimpleCommand } from '../../permissions/shell/command-line.ts';
import { shellQuote } from '../../platform/process/quote.ts';
import type { CheckResult } from '../../protocol/events.ts';
import type { ToolResult } from '../../protocol/tool.ts';
import { shorten } from '../../protocol/wording.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import { hasFailedTest, readTestResults } from '../test-results/index.ts';
import { missingProgram } from './compare/missing-program.ts';
import { ranNone } from './compare/ran-none.ts';
import { isTestRun, runsEveryTest, runsTests } from './detect/test-command.ts';

export const TESTS = 'tests';
const SHOWN_COMMAND_LENGTH = 60;
/** A runner's totals. The same words in a test's title, or in what it logs, are no failure. */
const FAILED_TOTAL =
  /^(#|ℹ) fail [1-9]|^[ =]*((Tests?|Test Suites|Test Files|test result|FAILED|Summary)\b.*[ :])?[1-9]\d* (failed|failing)( *$|[,;]| [|(]| in \d)/m;
const SWAPS_FILES = /^git (stash (pop|apply)|checkout|switch|restore)\b/;

/** A run of tests that was no check. */
export interface SeenRun {
  result: CheckResult;
  /** Whether it asked for all of the project's tests. */
  whole: boolean;
}

/** A command as it would be typed in the workspace's root. */
export function fromRoot(command: string, cwd: string | undefined, workspace: Workspace): string {
  const folder = workspace.relative(cwd || '.');
  return folder === '.' ? command : `cd ${shellQuote(folder)} && ${command}`;
}

function showsFailure(output: string, root: string): boolean {
  return readTestResults(output, root).some(hasFailedTest) || FAILED_TOTAL.test(output);
}

/** Why tests that exited 0 cannot be called passed, if they cannot. */
export function doubtAbout(output: string, root: string): string | undefined {
  if (showsFailure(output, root)) return 'the command exited 0, but its output shows failures';
  return ranNone(output, root) ? 'the command ran none' : undefined;
}

/** Those that test the workspace as the line leaves it: not another folder, nor the files under a stash. */
function testsAmong(commands: SimpleCommand[], workspace: Workspace): SimpleCommand[] {
  const swap = commands.findLastIndex(({ argv }) => SWAPS_FILES.test(argv.join(' ')));
  const tests = commands.filter(({ argv }) => runsTests(argv));
  // The output of several runs cannot be told apart.
  if (tests.some((test) => commands.indexOf(test) < swap)) return [];
  return tests.filter(({ folder }) => workspace.contains(folder));
}

/** What a command of the model's says about the tests; undefined when it ran none. */
export async function testRunOf(
  command: string,
  { text, display }: ToolResult,
  workspace: Workspace,
): Promise<SeenRun | undefined> {
  if (display?.kind !== 'output' || display.exitCode === undefined) return undefined;
  const { root } = workspace;
  const tests = testsAmong(readCommandLine(command, root, workspace.resolve('~/')).commands, workspace);
  if (tests.length === 0) return undefined;
  const whole = tests.some(({ folder, argv }) => folder === root && runsEveryTest(argv));
  const seen = (status: CheckResult['status'], reason?: string): SeenRun => ({
    whole,
    result: { name: TESTS, command, status, ...(reason && { reason }) },
  });
  const program = missingProgram({ exitCode: display.exitCode, output: display.text, shown: '' });
  if (program && readTestResults(text, root).length === 0) return seen('unavailable', `${program} is not installed`);
  if (showsFailure(text, root)) return seen('failed');
  const doubt = display.exitCode === 0 && doubtAbout(text, root);
  if (doubt) return seen('unknown', doubt);
  if (!(await isTestRun(command))) return seen('unknown', 'the rest of the command line hid their exit status');
  if (display.exitCode !== 0) return seen('failed');
  return seen('passed', whole ? undefined : `only those of ${shorten(command, SHOWN_COMMAND_LENGTH)}`);
}
