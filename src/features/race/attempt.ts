import type { FileDiff } from '../../protocol/display.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { AgentEvent, CheckResult, DoneReason, Proof } from '../../protocol/events.ts';
import type { UserMessage } from '../../protocol/messages.ts';
import type { RaceAttempt } from '../../protocol/verdicts/race.ts';
import type { Delegate } from '../context.ts';
import type { Worktree } from '../worktrees/index.ts';

/** One session of a race, and what its own events say of it. */
export class Attempt {
  /** As front ends get it. */
  readonly shown: RaceAttempt;
  /** How its turn ended, and with what answer. */
  ended?: { reason: DoneReason; text: string };
  diff: FileDiff[] = [];
  private checks: CheckResult[] = [];
  private proof?: Proof;

  constructor(
    /** From 1. */
    readonly number: number,
    model: string,
    readonly session: Delegate,
    readonly worktree: Worktree,
  ) {
    this.shown = {
      sessionId: session.id,
      model,
      state: 'running',
      outcome: 'unlabeled',
      files: 0,
      added: 0,
      removed: 0,
    };
  }

  get name(): string {
    return `attempt ${this.number} (${this.shown.model})`;
  }

  /** Takes in an event of its session's, and says whether that changed what is shown. */
  hear(event: AgentEvent): boolean {
    const { shown } = this;
    if (event.type === 'usage' && event.cost !== undefined) shown.cost = (shown.cost ?? 0) + event.cost;
    else if (event.type === 'approval' || event.type === 'answered')
      shown.state = event.type === 'approval' ? 'waiting' : 'running';
    else if (event.type === 'tool_call') shown.doing = `${event.name} ${event.subject.split('\n', 1)[0]}`.trim();
    else if (event.type === 'progress') shown.doing = event.text;
    else if (event.type === 'retry') shown.doing = `retry ${event.attempt} of ${event.of}: ${event.reason}`;
    else if (event.type === 'state' && event.state === 'streaming') shown.doing = 'thinking';
    else if (event.type === 'state' && event.state === 'checking') shown.doing = 'checking';
    else {
      if (event.type === 'checks') this.checks = event.results;
      if (event.type === 'proof') this.proof = event;
      if (event.type === 'receipt') [this.checks, this.proof] = [event.checks, event.proof];
      return false;
    }
    return true;
  }

  setDiff(diff: FileDiff[]): void {
    const sum = (field: 'added' | 'removed'): number => diff.reduce((total, file) => total + file[field], 0);
    this.diff = diff;
    Object.assign(this.shown, { files: diff.length, added: sum('added'), removed: sum('removed') });
  }

  /** Never rejects: a failure costs this attempt alone. Its session is closed afterwards, and so its jobs are stopped. */
  async run(prompt: UserMessage): Promise<void> {
    const { shown, session } = this;
    const failure = (error: unknown): Awaited<ReturnType<Delegate['run']>> => ({
      type: 'done',
      reason: 'failed',
      error: messageOf(error),
      text: '',
      refused: [],
      ms: 0,
    });
    const { reason, error, text, output } = await session.run(prompt).catch(failure);
    await session.close();
    this.ended = { reason, text: output === undefined ? text : JSON.stringify(output) };
    shown.doing = undefined;
    if (reason === 'failed') Object.assign(shown, { state: 'failed', outcome: 'error', out: error ?? 'it failed' });
    else if (reason === 'interrupted' || reason === 'limit') this.abandon(error ?? 'stopped');
    else this.readChecks(reason);
  }

  abandon(why: string): void {
    Object.assign(this.shown, { state: 'stopped', outcome: 'abandoned', out: why, doing: undefined });
  }

  private readChecks(reason: DoneReason): void {
    const { shown, proof } = this;
    // The model's own runs of the tests are no check: grading runs them afresh.
    const checks = this.checks.filter(({ name }) => name !== 'tests');
    const failed = checks.filter(({ status, old }) => status === 'failed' && !old).map(({ name }) => name);
    const old = checks.some((check) => check.old) || proof?.old;
    shown.state = 'finished';
    if (failed.length > 0) shown.out = `${failed.join(' and ')} failed`;
    else if (proof?.verdict === 'failing' && !proof.old) shown.out = 'its own tests fail';
    else if (reason === 'checks' && !old) shown.out = 'a check still fails';
    const ran = checks.filter(({ status }) => status !== 'missing');
    if (shown.out) shown.checks = 'failed';
    else if (old) shown.checks = 'failed before';
    else if (ran.length > 0 && ran.every(({ status }) => status === 'passed')) shown.checks = 'passed';
  }
}
