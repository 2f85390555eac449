import { RefusedError } from '../../protocol/errors.ts';
import type { CheckResult } from '../../protocol/events.ts';
import type { Turn } from '../../protocol/turn.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import type { Past } from '../undo/index.ts';
import { type Check, type CheckSettings, hasFailed } from './check.ts';
import { compareWithBaseline, unavailable } from './compare/baseline.ts';
import { missingProgram } from './compare/missing-program.ts';
import type { RememberedResults } from './compare/remembered.ts';
import { isTestRun } from './detect/test-command.ts';
import { type Execution, execute } from './execute.ts';
import type { Inquiry } from './inquiry.ts';
import type { Replay } from './replay.ts';
import { asCommand } from './run-check.ts';
import { doubtAbout } from './test-run.ts';
import type { TurnState } from './turn-state.ts';

export interface RunnerParts {
  workspace: Workspace;
  settings(): CheckSettings;
  past(): Promise<Past>;
  hadJobs(): boolean;
  replay: Replay;
  remembered: RememberedResults;
}

export interface RunOptions {
  /** Runs even what has a result that still holds. */
  again: boolean;
  onOutput?: (text: string) => void;
}

/** Runs one turn's checks, each only when its last result no longer holds. */
export class CheckRunner {
  readonly #parts: RunnerParts;
  readonly #state: TurnState;
  readonly #turn: Turn;

  constructor(parts: RunnerParts, state: TurnState, turn: Turn) {
    this.#parts = parts;
    this.#state = state;
    this.#turn = turn;
  }

  async runAll(checks: Check[], how: RunOptions): Promise<CheckResult[]> {
    const results: CheckResult[] = [];
    for (const check of checks) {
      results.push(await this.#runOne(check, how));
      this.#turn.signal.throwIfAborted();
    }
    return results;
  }

  /** Into the changes since the session had this many messages. */
  async inquiry(messages: number): Promise<Inquiry> {
    const { workspace, settings, replay } = this.#parts;
    const past = await this.#parts.past();
    const { approvals } = this.#state;
    return {
      workspace,
      settings: settings(),
      replay,
      approvals,
      past,
      step: past.firstSince(messages),
      turn: this.#turn,
    };
  }

  async #runOne(check: Check, { again, onOutput }: RunOptions): Promise<CheckResult> {
    const { name, command } = check;
    if (!command) return { name, status: 'missing' };
    const state = this.#state;
    const [last, passed] = [state.results.get(command), state.passed.get(command)];
    const ranByModel = !again && passed && state.holds(passed, false);
    const isDoubtful = last && (hasFailed(last.result) || last.result.status === 'unavailable');
    if (!again && !ranByModel && last && state.holds(last, Boolean(isDoubtful))) return last.result;
    const result: CheckResult = ranByModel
      ? await this.#exitedZero(name, command, passed.output)
      : await this.#execute({ ...check, command }, onOutput);
    state.passed.delete(command);
    state.results.set(command, { ...state.progress, result });
    if (result.status !== 'refused') state.unrun.ran(command);
    return result;
  }

  async #execute(check: Check & { command: string }, onOutput: RunOptions['onOutput']): Promise<CheckResult> {
    const { name, command, configured } = check;
    const { workspace, settings } = this.#parts;
    const turn = this.#turn;
    try {
      const purpose = `Cairn checks the work with the project's own ${name === command ? 'command' : name}.`;
      onOutput?.(`$ ${command}\n`);
      await this.#state.approvals.permit({ command, purpose, approved: configured }, turn);
      const began = performance.now();
      const work = (): Promise<Execution> =>
        execute(workspace, command, { signal: turn.signal, seconds: settings().timeout, onOutput });
      const { outcome, text } = await asCommand(command, turn, work, (ran) => ran);
      const ms = Math.round(performance.now() - began);
      if (outcome.exitCode === 0) return { ...(await this.#exitedZero(name, command, outcome.output)), ms };
      return {
        name,
        command,
        status: 'failed',
        output: text,
        ms,
        ...(!configured && (await this.#compare(name, command, outcome))),
      };
    } catch (error) {
      if (!(error instanceof RefusedError)) throw error;
      return { name, command, status: 'refused', output: error.message };
    }
  }

  async #exitedZero(name: string, command: string, output: string): Promise<CheckResult> {
    const reason = (name === 'test' || (await isTestRun(command))) && doubtAbout(output, this.#parts.workspace.root);
    return reason ? { name, command, status: 'unknown', reason } : { name, command, status: 'passed' };
  }

  async #compare(name: string, command: string, ran: Execution): Promise<Partial<CheckResult>> {
    const { remembered, hadJobs } = this.#parts;
    const { unpassed } = this.#state.due;
    const inquiry = unpassed === undefined ? undefined : await this.inquiry(unpassed);
    if (inquiry && (inquiry.step <= inquiry.past.latest || this.#state.paths.size > 0))
      return compareWithBaseline(ran, { ...inquiry, name, command, remembered, hadJobs: hadJobs() });
    const program = missingProgram(ran);
    return program ? unavailable(program) : {};
  }
}
