import path from 'node:path';
import type { Proof } from '../../../protocol/events.ts';
import { isObject, parseJson } from '../../../protocol/json.ts';
import { someOf } from '../../../protocol/wording.ts';
import type { PastEntry } from '../../copies/index.ts';
import { isCodeFile, isTestFile, runnableTests } from '../../test-results/index.ts';
import type { PastChange } from '../../undo/index.ts';
import { isTestRun } from '../detect/test-command.ts';
import { type TestRun, testRuns } from '../detect/test-runs.ts';
import { type Inquiry, reasonOf } from '../inquiry.ts';
import { asCommand } from '../run-check.ts';
import { changesInlineTests, declaresTests } from './test-cases.ts';
import { type Judgement, Trial, type Versions } from './trial.ts';

const RUNNER_SETTINGS = /^((vitest|jest)\.(config|setup|workspace)\.\w+|\.mocharc\.\w+|pytest\.ini)$/;
const COMPILED_TEST = /\.(c|cc|cpp|java|kt|cs|swift|php|exs|dart|lua|pl|bats)$/;
/** Of several packages' verdicts, the first of these is the whole one. */
const PRECEDENCE = ['failing', 'unknown', 'proved', 'weak', 'unproved'];
const PURPOSE = 'Cairn runs the changed tests in a copy, with the change and without it.';

export type ProofOutcome = Proof & Pick<Judgement, 'failedHere'>;

function testScriptOf(entry: PastEntry | undefined): unknown {
  const manifest = entry?.kind === 'file' ? parseJson(String(entry.read()).trim()) : undefined;
  return isObject(manifest) && isObject(manifest.scripts) ? manifest.scripts.test : undefined;
}

/** What stays as it is now in the run without the change: the tests, and what it takes to run them. */
function servesTests({ path: file, before, after }: PastChange): boolean {
  const name = path.basename(file);
  return (
    isTestFile(file) ||
    RUNNER_SETTINGS.test(name) ||
    (name === 'package.json' && testScriptOf(before) !== testScriptOf(after))
  );
}

async function versionsOf(changes: PastChange[], { past, step, turn }: Inquiry): Promise<Versions> {
  const kept = new Set(changes.filter(servesTests).map((change) => change.path));
  const holdsKept = (file: string): boolean => kept.has(file) || [...kept].some((each) => each.startsWith(`${file}/`));
  return {
    changed: await past.before(step, turn.signal, { keep: () => true }),
    testsOnly: await past.before(step, turn.signal, { keep: holdsKept }),
    original: await past.before(step, turn.signal),
    existing: changes.flatMap((change) => (change.before ? change.path : [])),
  };
}

async function judge(run: TestRun, versions: Versions, inquiry: Inquiry): Promise<Judgement> {
  const { approvals, turn } = inquiry;
  const { command } = run;
  try {
    await approvals.permit({ command, purpose: PURPOSE }, turn);
    const { outcome } = await asCommand(
      command,
      turn,
      () => new Trial(run, versions, inquiry).judge(),
      ({ verdict, failedHere }) => failedHere ?? { exitCode: verdict === 'unknown' ? undefined : 0, shown: verdict },
    );
    return outcome;
  } catch (error) {
    return { verdict: 'unknown', reason: reasonOf(error, turn) };
  }
}

async function configuredTests(commands: string[] = []): Promise<string | undefined> {
  for (const command of commands) if (await isTestRun(command)) return command;
  return undefined;
}

/** Undefined unless the change is of both tests and other code. */
export async function prove(inquiry: Inquiry): Promise<ProofOutcome | undefined> {
  const { workspace, settings, past, step } = inquiry;
  const changes = past.changedFrom(step).filter((change) => !path.isAbsolute(change.path));
  if (!changes.some((change) => isCodeFile(change.path) && !servesTests(change))) return undefined;
  const written = changes.flatMap((change) =>
    isTestFile(change.path) && change.after?.kind === 'file' ? change.path : [],
  );
  // pytest goes by a file's name alone, and other runners by its folder too.
  const declaring = changes.filter((change) => !change.path.endsWith('.py') && declaresTests(change));
  const tests = [
    ...new Set([
      ...runnableTests(written),
      ...declaring.flatMap((change) => runnableTests([change.path])),
      ...written.filter((file) => COMPILED_TEST.test(file)),
    ]),
  ];
  const inline = changes.filter(changesInlineTests).map((change) => change.path);
  if (tests.length === 0) {
    const reason = `the tests live inside ${someOf(inline)}, and cannot be run without the code around them`;
    return inline.length ? { verdict: 'unknown', tests: inline, reason } : undefined;
  }
  // Tests among the code prove nothing, but they have to pass.
  const runs = testRuns(workspace.root, [...tests, ...inline], await configuredTests(settings.commands))
    .map((run) => ({ ...run, files: run.files.filter((file) => tests.includes(file)) }))
    .filter(({ files }) => files.length > 0);
  const versions = await versionsOf(changes, inquiry);
  const judgements: Judgement[] = [];
  for (const run of runs) judgements.push(await judge(run, versions, inquiry));
  const unrun = tests.filter((file) => !runs.some(({ files }) => files.includes(file)));
  if (unrun.length)
    judgements.push({ verdict: 'unknown', reason: `the project has no test command for ${someOf(unrun)}` });
  const rank = ({ verdict, old }: Judgement): number => PRECEDENCE.indexOf(verdict) + (old ? 0.5 : 0);
  const whole = judgements.reduce((first, each) => (rank(each) < rank(first) ? each : first));
  const counts = judgements.filter(({ verdict }) => verdict === 'proved').map(({ count }) => count ?? Number.NaN);
  const count = whole.verdict === 'proved' ? counts.reduce((sum, each) => sum + each) || undefined : undefined;
  return { ...whole, tests, count };
}
