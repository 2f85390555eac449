import type { Proof } from '../../../protocol/events.ts';
import { someOf } from '../../../protocol/wording.ts';
import type { Differences, PastEntry } from '../../copies/index.ts';
import { hasFailedTest, readTestResults, type TestResult, testId, VERBOSE_TESTS } from '../../test-results/index.ts';
import type { PastMoment } from '../../undo/index.ts';
import { missingProgram } from '../compare/missing-program.ts';
import { ranNone } from '../compare/ran-none.ts';
import { textAt } from '../detect/manifests.ts';
import { type TestRun, testRuns } from '../detect/test-runs.ts';
import { clip, type Execution, execute } from '../execute.ts';
import { BUILD_OUTPUT, ensureMovable, type Inquiry, separateBuild } from '../inquiry.ts';
import { UnknownError } from '../replay.ts';

const DID_NOT_LOAD =
  /Cannot find (module|package)|ModuleNotFoundError|ImportError|SyntaxError|error TS\d+|:\d+: (fatal )?error: |undefined reference|Undefined symbols|No rule to make target|could not compile/;
const FOUND_NONE = /No test(s| files) found|no tests ran|no test target named/;
/** pytest-cov, Jest, Vitest, c8 and nyc. */
const LOW_COVERAGE =
  /Required test coverage of .* not reached|coverage threshold for .* not met|Coverage for .* does not meet/i;
const SOURCE_FILE = /\.([cm]?[jt]sx?|py|rs)$/;

const NONSENSE: PastEntry = { kind: 'file', mode: 0o755, hash: 'nonsense', read: () => Buffer.from(') ] } (\n') };

export type Judgement = Omit<Proof, 'tests'> & {
  /** How the command ended in the workspace, if it was run there and failed. */
  failedHere?: Execution;
};

/** The same files, but for what the change did. All three lack the same newer build output. */
export interface Versions {
  changed: PastMoment;
  testsOnly: PastMoment;
  original: PastMoment;
  /** The test files that `original` has. */
  existing: readonly string[];
}

interface Outcome extends Execution {
  results: TestResult[];
  failures: TestResult[];
  /** Absent when nothing was built. */
  built?: boolean;
}

/** Judges the tests of one command, which the user has allowed. */
export class Trial {
  readonly #run: TestRun;
  readonly #versions: Versions;
  readonly #inquiry: Inquiry;
  readonly #sources: string;
  /** Set once the tests turn out to need it. */
  #build?: string;
  #differences: Differences = { leftOut: [], newer: [], unrecorded: [] };

  constructor(run: TestRun, versions: Versions, inquiry: Inquiry) {
    this.#run = run;
    this.#versions = versions;
    this.#inquiry = inquiry;
    this.#sources = run.files.map((file) => textAt(inquiry.workspace.root, file)).join('\n');
  }

  /** Throws `UnknownError` when there is no verdict. */
  async judge(): Promise<Judgement> {
    await ensureMovable(this.#run.command, this.#inquiry, this.#run.files);
    const changed = await this.#withChange();
    if (changed.exitCode !== 0) {
      const judgement = await this.#judgeFailure(changed);
      if (judgement) return judgement;
    }
    const own = changed.results.filter((test) => this.#isOwn(test));
    // pytest does not name the tests that it skips.
    const skipsAll =
      this.#run.narrowed && changed.exitCode === 0 && ranNone(changed.output, this.#inquiry.workspace.root);
    if (skipsAll || (own.length && own.every(({ outcome }) => outcome === 'skipped')))
      throw new UnknownError('the changed tests are all skipped');
    const without = await this.#inCopy(this.#versions.testsOnly, 'Running the tests without the change');
    const judgement = await this.#compare(changed, without);
    if (judgement.verdict === 'proved') await this.#confirm(changed);
    const others = changed.failures.map(testId);
    if (others.length === 0) return judgement;
    return { ...judgement, reason: `other tests fail, as they did before: ${someOf(others, { most: 3 })}` };
  }

  /** A test that is flaky, or that passes only once, also fails in the second of two runs. */
  async #confirm(first: Outcome): Promise<void> {
    const again = await this.#inCopy(this.#versions.changed, 'Running the tests with the change again');
    const known = new Set(first.failures.map(testId));
    const unsteady = again.failures.some((test) => this.#isOwn(test) && !known.has(testId(test)));
    if (unsteady || (first.exitCode === 0 && again.exitCode !== 0))
      throw new UnknownError('the tests are flaky: with the change they passed once, and then failed');
  }

  async #withChange(): Promise<Outcome> {
    const { workspace, approvals, turn } = this.#inquiry;
    const first = await this.#inCopy(this.#versions.changed, 'Running the tests with the change');
    const build = separateBuild(workspace.root) ?? this.#packageBuild();
    if (!build || (first.exitCode === 0 && !this.#holdsOlderBuild())) return first;
    await approvals.permit({ command: build, purpose: 'Cairn builds a copy, because the tests may need it.' }, turn);
    await ensureMovable(build, this.#inquiry);
    this.#build = build;
    return this.#inCopy(this.#versions.changed, 'Building, and running the tests with the change');
  }

  /** Whether nothing has been built since the change, so that tests which pass may have run the older code. */
  #holdsOlderBuild(): boolean {
    const { workspace } = this.#inquiry;
    const outputs = this.#versions.changed.unwatched
      .flatMap(({ path, ignored }) => (ignored ? workspace.relative(path) : []))
      .filter((name) => BUILD_OUTPUT.test(name));
    return outputs.length > 0 && !outputs.some((name) => this.#differences.leftOut.includes(name));
  }

  #packageBuild(): string | undefined {
    const { folder, enter } = this.#run;
    const build = separateBuild(this.#inquiry.workspace.resolve(folder));
    return build && enter + build;
  }

  /** Undefined when only other tests fail, and did before. */
  async #judgeFailure(inCopy: Outcome): Promise<Judgement | undefined> {
    const { workspace, settings, turn } = this.#inquiry;
    const { command, narrowed, files } = this.#run;
    if (inCopy.results.length === 0 && FOUND_NONE.test(inCopy.output))
      throw new UnknownError('the runner found no tests in the changed files');
    turn.emit({ type: 'progress', text: 'Running the tests in the workspace' });
    const here = this.#read(
      await execute(workspace, VERBOSE_TESTS + command, { signal: turn.signal, seconds: settings.timeout }),
    );
    const program = missingProgram(here);
    if (program && here.results.length === 0) throw new UnknownError(`${program} is not installed`);
    if (here.exitCode === 0) {
      const { leftOut } = this.#differences;
      const lacks = leftOut.length ? `, which lacks the ignored ${someOf(leftOut, { most: 3 })}` : '';
      const why = inCopy.built ? ' that was built afresh' : lacks;
      throw new UnknownError(`the tests pass in the workspace but not in a copy${why}`);
    }
    const failing = (first: TestResult[]): Judgement => {
      const named = first.map((test) => `✗ ${testId(test)}${test.reason ? `: ${test.reason}` : ''}`);
      const output = named.length ? `${clip(named.join('\n'))}\n\n${here.shown}` : here.shown;
      return { verdict: 'failing', command, output, failedHere: here };
    };
    const existing = files.filter((file) => this.#versions.existing.includes(file));
    if (narrowed && existing.length === 0) return failing(here.failures);
    const earlier = narrowed ? testRuns(workspace.root, existing, this.#run.plain)[0]?.command : command;
    const before = await this.#original(earlier).catch(() => turn.signal.throwIfAborted());
    if (!before || before.exitCode === 0 || this.#differences.newer.length) return failing(here.failures);
    // A changed test that now fails in another way is the change's to answer for.
    const signatureOf = (test: TestResult): string =>
      test.name && !this.#isOwn(test) ? testId(test) : `${testId(test)} ${test.reason?.replace(/0x[\da-f]+/g, '')}`;
    const old = new Set(before.failures.map(signatureOf));
    const fresh = here.failures.filter((test) => !old.has(signatureOf(test)));
    if (fresh.length || (narrowed && here.failures.length === 0)) return failing(fresh);
    const unsure = (reason: string): Judgement => ({ verdict: 'unknown', reason, command, failedHere: here });
    if (here.failures.length === 0) return unsure(`${command} failed before too, and does not name its tests`);
    const own = here.failures.filter((test) => this.#isOwn(test));
    // A file that did not load then, or now, may hide a new test that fails.
    if (own.length) return { ...failing(own), old: own.every(({ name }) => name !== '') };
    if (inCopy.failures.some((test) => !old.has(signatureOf(test))))
      return unsure('more tests fail in a copy than in the workspace');
    return undefined;
  }

  async #compare(changed: Outcome, without: Outcome): Promise<Judgement> {
    const { command, narrowed } = this.#run;
    const passed = new Set(
      changed.results.filter((test) => test.outcome === 'passed' && this.#isOwn(test)).map(testId),
    );
    const unseen = new UnknownError(`nothing shows that ${command} runs the changed tests`);
    // A build or a typecheck reads test files that the runner may never run.
    const weak = async (): Promise<Judgement> => {
      if (passed.size === 0 && (await this.#ranOnlyOldTests(changed))) throw unseen;
      return { verdict: 'weak' };
    };
    if (changed.built && without.built === false) return weak();
    const failedWith = new Set(changed.failures.map(testId));
    const turned = without.failures.filter((test) => !failedWith.has(testId(test)));
    if (passed.size > 0) {
      const proving = turned.filter(
        (test) => test.outcome === 'failed' && (test.name ? passed.has(testId(test)) : this.#isOwn(test)),
      );
      if (proving.length) return { verdict: 'proved', count: proving.length };
      const passedWithout = new Set(without.results.filter(({ outcome }) => outcome === 'passed').map(testId));
      if ([...passed].every((id) => passedWithout.has(id))) return this.#unproved();
      if (
        turned.some(({ outcome }) => outcome === 'unloaded') ||
        (without.exitCode !== 0 && DID_NOT_LOAD.test(without.output))
      )
        return { verdict: 'weak' };
      throw new UnknownError('without the change, not all of the tests ran');
    }
    // The output does not name these tests, which leaves the exit status.
    if (changed.exitCode !== 0 || (without.exitCode === 0 && !(await this.#readsTests()))) throw unseen;
    if (without.exitCode === 0) return this.#unproved();
    if (DID_NOT_LOAD.test(without.output) || missingProgram(without) || without.exitCode === 127) return weak();
    if (!narrowed && (await this.#original(command)).exitCode !== 0)
      throw new UnknownError(
        `${command} failed before these tests were written, so they may not be what fails without the change`,
      );
    return { verdict: 'proved' };
  }

  /** False for a runner that names no tests. */
  async #ranOnlyOldTests({ results }: Outcome): Promise<boolean> {
    if (results.length === 0) return false;
    const old = new Set((await this.#original()).results.map(testId));
    return results.every((test) => old.has(testId(test)));
  }

  /** A command that passes even when the test files are nonsense does not run them. */
  async #readsTests(): Promise<boolean> {
    const { testsOnly } = this.#versions;
    const files = new Map(testsOnly.files);
    for (const file of this.#run.files) files.set(this.#inquiry.workspace.resolve(file), NONSENSE);
    return (await this.#inCopy({ ...testsOnly, files }, 'Seeing whether the tests are run')).exitCode !== 0;
  }

  #unproved(): Judgement {
    const { newer } = this.#differences;
    if (newer.length)
      throw new UnknownError(`the tests pass both ways, but no copy of the earlier ${someOf(newer)} was kept`);
    return { verdict: 'unproved' };
  }

  /** Whether a result is of a test in the changed files. */
  #isOwn({ file, name }: TestResult): boolean {
    const { narrowed, files } = this.#run;
    const source = file && SOURCE_FILE.test(file) ? `/${file.replace(/^(\.\.?\/)+/, '')}` : undefined;
    if (source && files.some((own) => `/${own}`.endsWith(source))) return true;
    // A runner's settings can add files to those that it is given, and Vitest runs any whose name contains theirs.
    if (narrowed) return !source || files.some((own) => source.endsWith(`/${own}`));
    if (file && /\.(py|rs)$/.test(file)) return false;
    const parts = name.split(' > ');
    const last = parts.at(-1) ?? '';
    const isQuoted = ["'", '"', '`'].some((quote) => this.#sources.includes(quote + last + quote));
    return last !== '' && (isQuoted || [parts[0], last].some((word) => this.#sources.includes(` ${word}(`)));
  }

  #original(command = this.#run.command): Promise<Outcome> {
    return this.#inCopy(this.#versions.original, 'Running the tests as they were', command);
  }

  async #inCopy(moment: PastMoment, doing: string, command = this.#run.command): Promise<Outcome> {
    const { replay, turn } = this.#inquiry;
    this.#differences = await replay.moveTo(moment, doing, turn);
    const build = this.#build ? await replay.build(this.#build, turn) : undefined;
    const ran = await replay.run(VERBOSE_TESTS + command, turn);
    const incomplete = build?.incomplete ?? ran.incomplete;
    if (incomplete) throw new UnknownError(`${doing.toLowerCase()} gave no result: ${incomplete}`);
    return { ...this.#read(ran), built: build && build.exitCode === 0 };
  }

  #read(ran: Execution): Outcome {
    const { workspace } = this.#inquiry;
    const results = readTestResults(ran.output, workspace.resolve(this.#run.folder));
    const failures = results.filter(hasFailedTest);
    // A few files cannot reach the coverage that is asked of the whole suite.
    const lacksOnlyCoverage =
      this.#run.narrowed &&
      results.length > 0 &&
      LOW_COVERAGE.test(ran.output) &&
      !/Unhandled (Error|Rejection)/.test(ran.output);
    const exitCode = lacksOnlyCoverage ? 0 : ran.exitCode;
    // A script can swallow its runner's exit status.
    return { ...ran, results, failures, exitCode: exitCode === 0 && failures.length ? 1 : exitCode };
  }
}
