import path from 'node:path';
import { CairnError, RefusedError } from '../../protocol/errors.ts';
import type { Turn } from '../../protocol/turn.ts';
import { type ChecksSettings, isTestRun, loadExecute, loadInquiry, type TestRun, testRuns } from '../checks/index.ts';
import type { FeatureContext } from '../context.ts';
import type { Copies, Copy, PastEntry } from '../copies/index.ts';
import { failure, hasFailedTest, readTestResults, type TestResult, VERBOSE_TESTS } from '../test-results/index.ts';
import { type Changes, loadWorktreeOperations, type Version, type Worktree } from '../worktrees/index.ts';
import { type Results, withOutcome } from './ranking.ts';

const FORGET_BUILDS = "find . -name node_modules -prune -o -name '*.tsbuildinfo' -type f -exec rm -f {} +\n";
const PURPOSE = 'Cairn ranks the attempts by running their tests, and so their code, in copies.';
/** Stands for all the tests of a runner that does not name them. */
export const WHOLE_RUN = 'the test command';

/** An attempt's files. Paths are relative to the top of its worktree. */
export interface Subject {
  worktree: Worktree;
  changes: Changes;
}

/** Files to put over an attempt's own for one run. */
export type Overlay = ReadonlyMap<string, Version>;

/** A test is known by its file and name. Of several with the same, the later ones are numbered. */
function resultsOf(tests: readonly TestResult[]): Results {
  const results = new Map<string, TestResult['outcome']>();
  for (const { file = '', name, outcome } of tests) {
    let id = `${file}\t${name}`;
    for (let count = 2; results.has(id); count++) id = `${file}\t${name} (${count})`;
    // A file that fails as a whole has tested nothing.
    results.set(id, name === '' && outcome === 'failed' ? 'unloaded' : outcome);
  }
  return results;
}

export async function entryOf(version: Version): Promise<PastEntry | undefined> {
  if (!version) return undefined;
  const { hashOf } = await loadWorktreeOperations();
  return version.kind === 'link'
    ? { kind: 'link', target: String(version.bytes) }
    : { kind: 'file', mode: version.executable ? 0o755 : 0o644, hash: hashOf(version), read: () => version.bytes };
}

/** Runs tests on an attempt's code in a copy of its worktree, which is itself never written to. */
export class TestBench {
  private readonly copies = new Map<Worktree, Promise<Copy>>();
  private readonly permitted = new Set<string>();
  /** Set once building first turns out to matter. */
  private builds = false;

  constructor(
    private readonly context: FeatureContext<ChecksSettings>,
    private readonly maker: Copies,
    private readonly turn: Turn,
    /** Every file that an attempt has changed, relative to the workspace. */
    private readonly changed: ReadonlySet<string>,
  ) {}

  /** The whole suite, or only `files`. Empty where the project has no test command. */
  async run(subject: Subject, overlay: Overlay, files: readonly string[] = []): Promise<Results> {
    const copy = await this.arrange(subject, overlay);
    const relative = files.map((file) => path.relative(subject.worktree.record.subfolder, file));
    const runs = testRuns(copy.root, relative, await this.configuredCommand());
    const build = (await loadInquiry()).separateBuild(copy.root);
    const plain = build && this.builds ? undefined : await this.runAll(copy, runs);
    if (plain && (!build || withOutcome(plain, 'failed', 'unloaded').length === 0)) return plain;
    if (build) await this.execute(copy, build, FORGET_BUILDS);
    const built = await this.runAll(copy, runs);
    this.builds ||= withOutcome(built, 'passed').length > withOutcome(plain ?? built, 'passed').length;
    return built;
  }

  /** The files that decide what the suite's command runs, relative to the workspace. */
  async definition(): Promise<string[]> {
    const { workspace } = this.context;
    const { definitionOf } = await loadInquiry();
    const runs = testRuns(workspace.root, [], await this.configuredCommand());
    return runs.flatMap(({ plain }) => definitionOf(plain, workspace));
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.copies.values()].map(async (copy) => (await copy).remove()));
  }

  private async arrange({ worktree, changes }: Subject, overlay: Overlay): Promise<Copy> {
    const creating = this.copies.get(worktree) ?? this.maker.create(worktree.root);
    this.copies.set(worktree, creating);
    const copy = await creating;
    const at = (name: string): string => path.join(worktree.top, name);
    const { BUILD_OUTPUT } = await loadInquiry();
    const output = changes.ignoredFolders.filter(
      (name) => BUILD_OUTPUT.test(name) || changes.folders.includes(`${name}/`),
    );
    const files = new Map<string, PastEntry | undefined>();
    for (const [name, version] of overlay) files.set(at(name), await entryOf(version));
    await copy.moveTo(
      { files, since: 0, unwatched: output.map((name) => ({ path: at(name), ignored: true })) },
      this.turn.signal,
    );
    return copy;
  }

  private async configuredCommand(): Promise<string | undefined> {
    for (const command of this.context.project.settings.checks?.commands ?? [])
      if (await isTestRun(command)) return command;
    return undefined;
  }

  private async runAll(copy: Copy, runs: readonly TestRun[]): Promise<Results> {
    const tests: TestResult[] = [];
    for (const { command, plain, folder } of runs) {
      const { exitCode, output } = await this.execute(copy, command, VERBOSE_TESTS, plain);
      const named = readTestResults(output, path.join(copy.root, folder));
      tests.push(...named.map((test) => ({ ...test, file: test.file && path.join(folder, test.file) })));
      const whole = { name: WHOLE_RUN };
      if (exitCode !== 0 && !named.some(hasFailedTest)) tests.push(failure(whole, output));
      else if (named.length === 0 && !/^(#|ℹ) tests 0$|^running 0 tests/m.test(output))
        tests.push({ ...whole, outcome: 'passed' });
    }
    return resultsOf(tests);
  }

  /** `asked` is the command that the user is asked about, once for the whole race. */
  private async execute(
    copy: Copy,
    command: string,
    prefix: string,
    asked: string = command,
  ): Promise<{ exitCode?: number; output: string }> {
    const { turn, context } = this;
    const { execute } = await loadExecute();
    await this.permit(asked);
    const call = {
      id: 'race',
      name: 'bash',
      args: { command },
      subject: command,
      touches: { command },
      readOnly: true,
    };
    let ran: Awaited<ReturnType<typeof execute>> | undefined;
    const { text } = await turn.perform(call, async () => {
      ran = await execute(copy, prefix + command, {
        signal: turn.signal,
        seconds: context.project.settings.checks?.timeout,
      });
      return { ok: ran.exitCode === 0, text: ran.shown };
    });
    if (!ran) throw new RefusedError(text);
    const inWorkspace =
      ran.output.includes(`${context.workspace.root}/`) && !copy.root.startsWith(context.workspace.root);
    if (inWorkspace || copy.namesOriginal(ran.output)) throw new CairnError('a run used files outside its copy');
    return ran;
  }

  private async permit(command: string): Promise<void> {
    if (this.permitted.has(command)) return;
    const { turn, context } = this;
    const redefined = (await loadInquiry())
      .definitionOf(command, context.workspace)
      .filter((file) => this.changed.has(file));
    const insist =
      redefined.length > 0 && turn.mode() !== 'auto'
        ? `${PURPOSE} An attempt has changed what this runs: ${redefined.join(', ')}.`
        : undefined;
    const approved = context.project.settings.checks?.commands?.includes(command);
    await turn.permit({
      tool: 'bash',
      subject: command,
      touches: { command },
      preview: { kind: 'command', command },
      purpose: PURPOSE,
      insist,
      approved,
    });
    this.permitted.add(command);
  }
}
