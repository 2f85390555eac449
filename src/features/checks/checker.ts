import type { CommandResult } from '../../protocol/command.ts';
import type { CheckResult, EditedTest, Proof } from '../../protocol/events.ts';
import type { Verdict } from '../../protocol/extension.ts';
import type { ToolResult } from '../../protocol/tool.ts';
import type { ActiveCall, Turn } from '../../protocol/turn.ts';
import type { StoredSession } from '../../store/stored-session.ts';
import type { Copies } from '../copies/index.ts';
import { isCodeFile, isTestFile } from '../test-results/index.ts';
import { type Check, describeResults, hasFailed } from './check.ts';
import { CheckRunner, type RunnerParts } from './check-runner.ts';
import { RememberedResults } from './compare/remembered.ts';
import { automaticChecks, configuredChecks, detectChecks, namedChecks } from './detect/detect.ts';
import { textAt } from './detect/manifests.ts';
import { isTestRun } from './detect/test-command.ts';
import { testRuns } from './detect/test-runs.ts';
import { type DueMarks, readDue, writeDue } from './due.ts';
import { KnownDefinitions, type Slot } from './known-definitions.ts';
import failedNote from './prompts/failed.md';
import failingNote from './prompts/failing-tests.md';
import unprovedNote from './prompts/unproved.md';
import unrunNote from './prompts/unrun-tests.md';
import { editedTests } from './proof/test-cases.ts';
import { receiptOf } from './receipt.ts';
import { Replay } from './replay.ts';
import { Approvals } from './run-check.ts';
import { fromRoot, type SeenRun, TESTS, testRunOf } from './test-run.ts';
import { TurnState } from './turn-state.ts';
import { UnrunTests } from './unrun-tests.ts';

const MAX_ROUNDS = 3;

export interface CheckerParts extends Omit<RunnerParts, 'replay' | 'remembered'> {
  session: StoredSession;
  copies: Copies;
  /** Where something is kept for this workspace, under a name. */
  slot(name: string): Slot;
}

/** Follows what a conversation changes, and decides which checks run and what comes of them. */
export class Checker {
  readonly #parts: CheckerParts & RunnerParts;
  readonly #definitions: KnownDefinitions;
  #state: TurnState;
  /** What a check builds is no change to check. */
  #running = 0;
  /** That there is nothing to run is said once, rather than after every change. */
  #saidMissing = false;

  constructor(parts: CheckerParts) {
    const { workspace, slot, settings, copies } = parts;
    this.#parts = {
      ...parts,
      replay: new Replay(copies, settings),
      remembered: new RememberedResults(slot('check-results')),
    };
    this.#definitions = new KnownDefinitions(workspace, slot('checks'), () =>
      [...configuredChecks(settings().commands), ...detectChecks(workspace.root)].flatMap(
        (check) => check.command ?? [],
      ),
    );
    this.#state = this.#freshState();
  }

  reset(): void {
    this.#state = this.#freshState();
  }

  /** Call it once nothing of the model's is running any more. */
  settle(): Promise<void> {
    return this.#definitions.dropIfUnchanged();
  }

  filesChanged(paths: readonly string[]): void {
    const state = this.#state;
    if (this.#running === 0) {
      state.progress.changes += 1;
      for (const path of paths) state.paths.add(path);
    } else if (paths.some((path) => state.paths.has(path))) {
      // A check has overwritten the model's work, as a build does to a generated file.
      for (const run of state.testRuns.values()) run.changes = -1;
    }
  }

  /** Wraps a call that may change something. */
  async watch({ name, touches }: ActiveCall, run: () => Promise<ToolResult>): Promise<ToolResult> {
    if (this.#running > 0 || name === 'validate') return run();
    const { workspace, replay } = this.#parts;
    const state = this.#state;
    const { cwd, writes = [] } = touches;
    await this.#definitions.take();
    this.#markDue();
    state.unrun.expect(touches);
    state.progress.actions += 1;
    const result = await run();
    const written = writes.filter((path) => result.ok !== false && workspace.contains(path));
    if (written.length) this.filesChanged(written.map((path) => workspace.relative(path)));
    if (written.length && this.#expectsProof()) replay.prepare();
    if (touches.command === undefined) return result;
    const command = fromRoot(touches.command, cwd, workspace);
    state.unrun.ran(command);
    state.passed.delete(command);
    if (result.display?.kind === 'output' && result.display.exitCode === 0)
      state.passed.set(command, { ...state.progress, output: result.text });
    const tests = await testRunOf(command, result, workspace);
    if (tests) this.#noteTestRun(tests);
    return result;
  }

  /** Runs the named checks, or all of them, whether or not they have passed before. */
  runNamed(names: readonly string[], turn: Turn, onOutput?: (text: string) => void): Promise<CheckResult[]> {
    const { workspace, settings } = this.#parts;
    const checks = namedChecks(workspace.root, settings().commands, names);
    return this.#using(turn, (runner) => runner.runAll(checks, { again: true, onOutput }));
  }

  /** Proves the changes since the session had this many messages. Undefined unless they are of both tests and code. */
  async prove(messages: number, turn: Turn): Promise<Proof | undefined> {
    const { prove } = await import('./proof/prove.ts');
    const outcome = await this.#using(turn, async (runner) => prove(await runner.inquiry(messages)));
    if (!outcome) return undefined;
    const { failedHere, ...proof } = outcome;
    if (failedHere && proof.verdict === 'unknown')
      this.#noteTestRun({
        whole: false,
        result: { name: TESTS, command: proof.command, status: 'failed', output: failedHere.shown },
      });
    this.#state.proof = { ...this.#state.progress, result: proof };
    return proof;
  }

  async bisect(command: string, turn: Turn): Promise<CommandResult> {
    const { bisect } = await import('./bisect.ts');
    return this.#using(turn, async (runner) => bisect(command, await runner.inquiry(0)));
  }

  async editedTests(messages: number): Promise<EditedTest[]> {
    const past = await this.#parts.past();
    return editedTests(past.changedFrom(past.firstSince(messages)));
  }

  async afterBatch(turn: Turn): Promise<void> {
    const state = this.#state;
    if (this.#parts.settings().when !== 'batch' || state.changesAtBatch === state.progress.changes) return;
    state.changesAtBatch = state.progress.changes;
    const failures = (await this.#runAutomatic(turn)).filter((result) => hasFailed(result) && !result.old);
    if (failures.length) turn.note('checks', `${failedNote}\n${describeResults(failures)}`);
  }

  async beforeFinish(turn: Turn): Promise<Verdict> {
    const state = this.#state;
    const { when, allowOld, commands } = this.#parts.settings();
    if (when === 'never' || (turn.mode() === 'plan' && state.paths.size === 0)) return 'finish';
    await this.#takeUpUnseen();
    const settle = (marks: DueMarks): void => {
      state.settled = { changes: state.progress.changes, marks: { ...marks, unseen: undefined } };
    };
    if (commands ? state.paths.size === 0 : !state.changedCode) {
      settle(state.inherited);
      return 'finish';
    }
    if (await this.#remindOfTests(turn)) return 'continue';
    const results = await this.#runAutomatic(turn);
    const failures = results.filter((result) => hasFailed(result) && !result.old);
    settle(state.due);
    if (failures.length) return this.#sendBack('checks', `${failedNote}\n${describeResults(failures)}`, turn);

    const unpassed = results.some(({ status }) => status === 'refused') ? state.due.unpassed : undefined;
    state.settled = undefined;
    const proof = await this.#proveTurn(turn);
    const isFailing = proof?.verdict === 'failing' && !proof.old;
    settle({ unpassed, unproved: isFailing ? state.due.unproved : undefined });
    if (isFailing) return this.#sendBack('proof', `${failingNote}\n$ ${proof.command}\n${proof.output}`, turn);
    if (proof?.verdict === 'unproved' && !state.toldUnproved) {
      state.toldUnproved = true;
      turn.note('proof', `${unprovedNote}\n${proof.tests.join('\n')}`);
      return 'continue';
    }
    if (allowOld || !(proof?.old || results.some(({ old }) => old))) return 'finish';
    turn.record({
      type: 'notice',
      text: 'Nothing fails that did not fail before. With checks.allowOld, such a turn counts as finished.',
    });
    return 'failed';
  }

  /** Stores what is still due, and gives the receipt. */
  async afterTurn(turn: Turn): Promise<void> {
    const { session, workspace, settings } = this.#parts;
    const state = this.#state;
    const { settled, paths, due } = state;
    if (settled?.changes === state.progress.changes) {
      if (state.marks || state.inherited.unseen !== undefined) writeDue(session, settled.marks);
    } else if (state.marks && (paths.size === 0 || settings().when === 'never')) writeDue(session, state.inherited);
    const touchesTests = [...paths].some((path) => isTestFile(path) || path.endsWith('.rs'));
    const receipt = receiptOf({
      state,
      due: paths.size > 0 && settings().when !== 'never' ? this.#automatic() : [],
      hasTests:
        [...paths].some((path) => isCodeFile(path) || isTestFile(path)) && testRuns(workspace.root, []).length > 0,
      editedTests: touchesTests && due.unseen !== undefined ? await this.editedTests(due.unseen) : [],
    });
    if (receipt) turn.record(receipt);
  }

  #freshState(): TurnState {
    const { workspace, session } = this.#parts;
    return new TurnState(new UnrunTests(workspace), new Approvals(this.#definitions), readDue(session));
  }

  /** Before the change, so that a crash in the middle of it leaves it due. */
  #markDue(): void {
    const { session } = this.#parts;
    const state = this.#state;
    if (state.marks) return;
    const now = session.info.messageCount;
    const { unseen = now, unpassed = now, unproved = now } = state.inherited;
    state.marks = { unseen, unpassed, unproved };
    writeDue(session, state.marks);
  }

  async #takeUpUnseen(): Promise<void> {
    const { inherited, paths } = this.#state;
    if (inherited.unseen === undefined) return;
    const past = await this.#parts.past();
    for (const { path } of past.changedFrom(past.firstSince(inherited.unseen))) paths.add(path);
  }

  #noteTestRun({ result, whole }: SeenRun): void {
    const { testRuns: runs, progress } = this.#state;
    runs.delete(result.command ?? '');
    runs.set(result.command ?? '', { ...progress, result, whole });
  }

  async #using<Result>(turn: Turn, work: (runner: CheckRunner) => Promise<Result>): Promise<Result> {
    this.#running += 1;
    try {
      return await work(new CheckRunner(this.#parts, this.#state, turn));
    } finally {
      this.#running -= 1;
    }
  }

  #sendBack(kind: string, note: string, turn: Turn): Verdict {
    const { rounds, progress } = this.#state;
    // A model that saw the failures and did nothing holds that they are not its own. Asking again would not help.
    if (rounds.length === MAX_ROUNDS || rounds.at(-1) === progress.actions) return 'failed';
    rounds.push(progress.actions);
    turn.note(kind, note);
    return 'continue';
  }

  #automatic(): Check[] {
    const { commands } = this.#parts.settings();
    return commands || this.#state.changedCode ? automaticChecks(this.#parts.workspace.root, commands) : [];
  }

  #mayProve(): boolean {
    const { when, commands, prove = !commands } = this.#parts.settings();
    return prove && when !== 'never';
  }

  #expectsProof(): boolean {
    const paths = [...this.#state.paths];
    const tests = paths.filter(isTestFile);
    return (
      this.#mayProve() &&
      tests.length > 0 &&
      paths.some(isCodeFile) &&
      testRuns(this.#parts.workspace.root, tests).length > 0
    );
  }

  async #proveTurn(turn: Turn): Promise<Proof | undefined> {
    const state = this.#state;
    const { proof: last, inherited, due } = state;
    if (!this.#mayProve() || due.unproved === undefined) return undefined;
    const isDoubtful = last?.result.verdict === 'failing' || last?.result.verdict === 'unknown';
    if (last && state.holds(last, isDoubtful)) {
      turn.record({ type: 'proof', ...last.result });
      return last.result;
    }
    const paths = [...state.paths];
    const hasInline = (path: string): boolean =>
      path.endsWith('.rs') ||
      (/\.[jt]sx?$/.test(path) && textAt(this.#parts.workspace.resolve(path)).includes('import.meta.vitest'));
    const hasBoth = paths.some(isCodeFile) && (paths.some(isTestFile) || paths.some(hasInline));
    state.proof = undefined;
    const proof = hasBoth || inherited.unproved !== undefined ? await this.prove(due.unproved, turn) : undefined;
    if (proof) turn.record({ type: 'proof', ...proof });
    return proof;
  }

  async #remindOfTests(turn: Turn): Promise<boolean> {
    const files = this.#state.unrun.list();
    if (this.#state.reminded || files.length === 0 || this.#expectsProof()) return false;
    for (const { command = '' } of this.#automatic()) if (await isTestRun(command)) return false;
    this.#state.reminded = true;
    turn.note('unrun-tests', `${unrunNote}\n${files.join('\n')}`);
    return true;
  }

  async #runAutomatic(turn: Turn): Promise<CheckResult[]> {
    const results = await this.#using(turn, (runner) => runner.runAll(this.#automatic(), { again: false }));
    if (results.length === 0) return results;
    const allMissing = results.every(({ status }) => status === 'missing');
    if (!(allMissing && this.#saidMissing)) turn.record({ type: 'checks', results });
    this.#saidMissing = allMissing;
    this.#state.announced = results;
    return results;
  }
}
