import type { CheckResult } from '../../protocol/events.ts';
import type { Verdict } from '../../protocol/extension.ts';
import type { ToolResult } from '../../protocol/tool.ts';
import type { ActiveCall, Turn } from '../../protocol/turn.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import { Baseline, type Slot } from './baseline.ts';
import { type Check, type CheckSettings, describeResults, hasFailed } from './check.ts';
import { automaticChecks, configuredChecks, detectChecks, namedChecks } from './detect.ts';
import failedNote from './prompts/failed.md';
import unrunNote from './prompts/unrun-tests.md';
import { runCheck } from './run-check.ts';
import { isTestRun } from './test-command.ts';
import { UnrunTests } from './unrun-tests.ts';

const MAX_ROUNDS = 3;

export interface CheckerParts {
  workspace: Workspace;
  settings(): CheckSettings;
  /** Where the baseline of this workspace is kept. */
  slot: Slot;
}

/** Counts that only grow. An action is any call that may have changed something, a file or not. */
interface Progress {
  changes: number;
  actions: number;
}

/** What holds for one turn only: between turns the user may change anything. */
class TurnState {
  readonly progress: Progress = { changes: 0, actions: 0 };
  readonly results = new Map<string, Progress & { result: CheckResult }>();
  readonly unrun: UnrunTests;
  /** `actions` at each time that failures went back to the model. */
  readonly rounds: number[] = [];
  changesAtBatch = 0;
  reminded = false;

  constructor(workspace: Workspace) {
    this.unrun = new UnrunTests(workspace);
  }
}

/** Follows what a conversation changes, and decides which checks run and what comes of them. */
export class Checker {
  readonly #parts: CheckerParts;
  readonly #baseline: Baseline;
  #turn: TurnState;
  /** What a check builds is no change to check. */
  #running = 0;
  /** That there is nothing to run is said once, rather than after every change. */
  #saidMissing = false;

  constructor(parts: CheckerParts) {
    const { workspace, slot, settings } = parts;
    this.#parts = parts;
    this.#turn = new TurnState(workspace);
    this.#baseline = new Baseline(workspace, slot, () =>
      [...configuredChecks(settings().commands), ...detectChecks(workspace.root)].flatMap(
        (check) => check.command ?? [],
      ),
    );
  }

  reset(): void {
    this.#turn = new TurnState(this.#parts.workspace);
  }

  /** Call it once nothing of the model's is running any more. */
  settle(): Promise<void> {
    return this.#baseline.dropIfUnchanged();
  }

  filesChanged(): void {
    if (this.#running === 0) this.#turn.progress.changes += 1;
  }

  /** Wraps a call that may change something. */
  async watch({ name, touches }: ActiveCall, run: () => Promise<ToolResult>): Promise<ToolResult> {
    if (this.#running > 0 || name === 'validate') return run();
    const { progress, unrun, results } = this.#turn;
    const { command, writes = [] } = touches;
    await this.#baseline.take();
    unrun.expect(touches);
    progress.actions += 1;
    const result = await run();
    if (result.ok !== false && writes.some((path) => this.#parts.workspace.contains(path))) this.filesChanged();
    if (command === undefined) return result;
    unrun.ran(command);
    // The model has run it by itself, in case it is a check.
    if (result.display?.kind === 'output' && result.display.exitCode === 0)
      results.set(command, { ...progress, result: { name: command, command, status: 'passed' } });
    return result;
  }

  /** Runs the named checks, or all of them, whether or not they have passed before. */
  runNamed(names: readonly string[], turn: Turn, onOutput?: (text: string) => void): Promise<CheckResult[]> {
    const { workspace, settings } = this.#parts;
    const checks = namedChecks(workspace.root, settings().commands, names);
    return this.#runAll(checks, turn, { again: true, onOutput });
  }

  async afterBatch(turn: Turn): Promise<void> {
    const state = this.#turn;
    if (this.#parts.settings().when !== 'batch' || state.changesAtBatch === state.progress.changes) return;
    state.changesAtBatch = state.progress.changes;
    const failures = await this.#runAutomatic(turn);
    if (failures.length) this.#report(failures, turn);
  }

  async beforeFinish(turn: Turn): Promise<Verdict> {
    const { progress, rounds } = this.#turn;
    if (this.#parts.settings().when === 'never' || progress.changes === 0) return 'finish';
    if (await this.#remindOfTests(turn)) return 'continue';
    const failures = await this.#runAutomatic(turn);
    if (failures.length === 0) return 'finish';
    // A model that saw the failures and did nothing holds that they are not its own. Asking again would not help.
    if (rounds.length === MAX_ROUNDS || rounds.at(-1) === progress.actions) return 'failed';
    rounds.push(progress.actions);
    this.#report(failures, turn);
    return 'continue';
  }

  #report(failures: CheckResult[], turn: Turn): void {
    turn.note('checks', `${failedNote}\n${describeResults(failures)}`);
  }

  #automatic(): Check[] {
    return automaticChecks(this.#parts.workspace.root, this.#parts.settings().commands);
  }

  async #remindOfTests(turn: Turn): Promise<boolean> {
    const files = this.#turn.unrun.list();
    if (this.#turn.reminded || files.length === 0) return false;
    for (const { command = '' } of this.#automatic()) if (await isTestRun(command)) return false;
    this.#turn.reminded = true;
    turn.note('unrun-tests', `${unrunNote}\n${files.join('\n')}`);
    return true;
  }

  /** Resolves to the failures. */
  async #runAutomatic(turn: Turn): Promise<CheckResult[]> {
    const results = await this.#runAll(this.#automatic(), turn, { again: false });
    const allMissing = results.every(({ status }) => status === 'missing');
    if (results.length && !(allMissing && this.#saidMissing)) turn.record({ type: 'checks', results });
    this.#saidMissing = allMissing;
    return results.filter(hasFailed);
  }

  async #runAll(checks: Check[], turn: Turn, how: RunOptions): Promise<CheckResult[]> {
    const results: CheckResult[] = [];
    this.#running += 1;
    try {
      for (const check of checks) {
        results.push(await this.#runOne(check, turn, how));
        turn.signal.throwIfAborted();
      }
      return results;
    } finally {
      this.#running -= 1;
    }
  }

  async #runOne(
    { name, command, configured }: Check,
    turn: Turn,
    { again, onOutput }: RunOptions,
  ): Promise<CheckResult> {
    if (!command) return { name, status: 'missing' };
    const { progress, results, unrun } = this.#turn;
    const last = results.get(command);
    const holds = last?.changes === progress.changes && (!hasFailed(last.result) || last.actions === progress.actions);
    if (last && (last.result.status === 'refused' || (holds && !again))) return { ...last.result, name };

    const { workspace, settings } = this.#parts;
    // One yes is good for the rest of the turn.
    const approved = configured === true || last !== undefined;
    const seconds = settings().timeout;
    onOutput?.(`$ ${command}\n`);
    const result = await runCheck(
      { name, command, approved, workspace, baseline: this.#baseline, seconds, onOutput },
      turn,
    );
    results.set(command, { ...progress, result });
    if (result.status !== 'refused') unrun.ran(command);
    return result;
  }
}

interface RunOptions {
  /** Runs even what has a result that still holds. */
  again: boolean;
  onOutput?: (text: string) => void;
}
