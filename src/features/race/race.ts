import { randomBytes } from 'node:crypto';
import { MAX_TIMER_MS } from '../../platform/timing.ts';
import { CairnError, messageOf, RefusedError } from '../../protocol/errors.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import { textOf, type UserMessage, usageEvent } from '../../protocol/messages.ts';
import type { Mode } from '../../protocol/modes.ts';
import type { Turn } from '../../protocol/turn.ts';
import type { RaceEvent } from '../../protocol/verdicts/race.ts';
import { ATTEMPT_GROUP, titleFrom } from '../../store/session-info.ts';
import type { ChecksSettings } from '../checks/index.ts';
import type { FeatureContext } from '../context.ts';
import type { Copies } from '../copies/index.ts';
import { findWorktree, loadWorktreeOperations } from '../worktrees/index.ts';
import { Attempt } from './attempt.ts';
import { readAttempt } from './diff.ts';
import { type Entrant, grade } from './grading.ts';
import { judge } from './judge.ts';
import { QuestionRelay } from './questions.ts';
import { TestBench } from './test-bench.ts';

const sizeOf = ({ shown }: Attempt): number => shown.added + shown.removed;

/** Several attempts at one prompt, from their start to their labels. It changes nothing in the workspace. */
export class Race {
  readonly attempts: Attempt[] = [];
  winner?: Attempt;
  /** Which budget stopped it, in words. */
  limit?: string;
  private readonly id = randomBytes(3).toString('hex');
  private readonly stopper = new AbortController();
  private readonly turn: Turn;
  private readonly relay: QuestionRelay;
  private readonly leavers: Array<() => void> = [];
  private readonly warnings = new Set<string>();
  private stage: RaceEvent['stage'] = 'running';
  private verdict?: string;
  private cost?: number;

  constructor(
    private readonly context: FeatureContext<ChecksSettings>,
    private readonly copies: Copies,
    turn: Turn,
    private readonly prompt: UserMessage,
  ) {
    this.turn = { ...turn, signal: AbortSignal.any([turn.signal, this.stopper.signal]) };
    this.relay = new QuestionRelay(this.turn);
  }

  get event(): RaceEvent {
    const { stage, verdict, cost } = this;
    const attempts = this.attempts.map(({ shown }) => ({ ...shown }));
    return {
      type: 'race',
      prompt: titleFrom(textOf(this.prompt)),
      stage,
      attempts,
      winner: this.winner?.session.id ?? null,
      verdict,
      cost,
    };
  }

  setMode(mode: Mode): void {
    for (const { session } of this.attempts) session.agent.send({ type: 'set_mode', mode });
  }

  /** One attempt for each of `models`. Rejects only if it cannot start; being stopped is one of its results. */
  async run(models: readonly string[]): Promise<void> {
    const { maxTimeMs } = this.context.options;
    const timer =
      maxTimeMs &&
      setTimeout(
        () => this.halt(`Stopped at the time limit of ${maxTimeMs / 1000} s.`),
        Math.min(maxTimeMs, MAX_TIMER_MS),
      );
    try {
      for (const model of models) this.enter(model);
      await Promise.all(this.attempts.map(({ session }) => session.checkReady()));
      await this.compete();
    } finally {
      clearTimeout(timer);
      await Promise.all(this.attempts.map(({ session }) => session.close()));
      for (const leave of this.leavers) leave();
      await (await loadWorktreeOperations()).tidyWorktrees(this.context.project);
    }
  }

  private enter(model: string): void {
    const { context } = this;
    const number = this.attempts.length + 1;
    const name = `race-${this.id}-${number}`;
    const session = context.delegate({ worktree: name, model, maxTimeMs: undefined }, true);
    const worktree = findWorktree(context.project, name);
    if (!worktree) throw new CairnError(`The worktree ${name} has gone as soon as it was made. Try again.`);
    // Its session closes before grading, and until then no other Cairn may take the worktree for a leftover.
    this.leavers.push(worktree.enter(context.session.id));
    const attempt = new Attempt(number, model, session, worktree);
    this.attempts.push(attempt);
    session.stored.update({ title: `${titleFrom(textOf(this.prompt)).slice(0, 60)} · attempt ${number}` });
    session.stored.set(ATTEMPT_GROUP, `race-${this.id}`);
    session.agent.subscribe((event) => this.hear(attempt, event));
  }

  private async compete(): Promise<void> {
    const { attempts, turn } = this;
    const stopAll = (): void => {
      for (const { session } of attempts) session.agent.send({ type: 'interrupt' });
    };
    turn.signal.throwIfAborted();
    turn.signal.addEventListener('abort', stopAll);
    this.publish();
    const entrants = await Promise.all(attempts.map((attempt) => this.runOne(attempt)));
    try {
      turn.signal.throwIfAborted();
      this.stage = 'grading';
      await this.decide(entrants.flat());
    } catch (error) {
      if (!turn.signal.aborted) throw error;
      this.verdict = this.limit ?? 'The race was stopped.';
      for (const { shown } of attempts)
        if (shown.outcome === 'green' || shown.outcome === 'red') shown.outcome = 'unlabeled';
    } finally {
      this.end();
    }
  }

  private async runOne(attempt: Attempt): Promise<Entrant[]> {
    const { shown, worktree } = attempt;
    await attempt.run(this.prompt);
    const { changes, diff } = await readAttempt(this.context, worktree);
    attempt.setDiff(diff);
    const finished = shown.state === 'finished';
    if (finished && diff.length === 0) shown.out = 'changed nothing';
    this.publish();
    return finished && diff.length > 0 ? [{ attempt, worktree, changes }] : [];
  }

  private async decide(entrants: Entrant[]): Promise<void> {
    const { context, turn } = this;
    const changed = new Set(entrants.flatMap(({ attempt }) => attempt.diff.map(({ path }) => path)));
    const bench = new TestBench(context, this.copies, turn, changed);
    const report = (current: Attempt, doing: string): void => {
      for (const { attempt } of entrants)
        Object.assign(
          attempt.shown,
          attempt === current ? { state: 'grading', doing } : { state: 'finished', doing: undefined },
        );
      this.publish();
    };
    let best: Attempt[] = [];
    try {
      if (entrants.some(({ attempt }) => !attempt.shown.out)) best = await grade(entrants, bench, report);
    } catch (error) {
      turn.signal.throwIfAborted();
      const why = error instanceof RefusedError ? 'they were not allowed to run' : messageOf(error);
      this.verdict = `No winner, since the tests could not rank the attempts: ${why}.`;
      return;
    } finally {
      await bench.close();
    }
    for (const { shown } of this.attempts) if (shown.out && shown.outcome === 'unlabeled') shown.outcome = 'red';
    for (const { attempt } of entrants) Object.assign(attempt.shown, { state: 'graded', doing: undefined });
    this.publish();
    await this.pick(best, entrants.filter(({ attempt }) => !attempt.shown.out).length);
  }

  private async pick(best: Attempt[], left: number): Promise<void> {
    const { context, turn } = this;
    const judged =
      best.length > 1
        ? await judge(textOf(this.prompt), best, context.model(), turn.signal, (reply) => this.count(usageEvent(reply)))
        : undefined;
    this.winner = judged ?? best.toSorted((a, b) => sizeOf(a) - sizeOf(b))[0];
    if (!this.winner) {
      this.verdict = 'No winner: every attempt is out.';
      return;
    }
    const { number, shown } = this.winner;
    const byTests = left === 1 ? 'it is the only one left' : 'it fails the fewest tests';
    const why =
      best.length === 1
        ? byTests
        : judged
          ? 'the tests tied, and a model chose it from the diffs'
          : 'the tests tied, and its diff is the smallest';
    const failures = shown.rivalTests ? shown.rivalTests.total - shown.rivalTests.passed : 0;
    const doubt =
      failures > 0
        ? ` It fails ${failures} of its rivals’ tests.`
        : shown.outcome === 'green'
          ? ''
          : ' No test shows that it does the task.';
    this.verdict = `Attempt ${number} wins: ${why}.${doubt}`;
  }

  /** A label that a session inferred for itself gives way to the race's, even to none. */
  private end(): void {
    this.stage = 'ended';
    for (const { shown, session } of this.attempts) {
      if (shown.state === 'grading') Object.assign(shown, { state: 'finished', doing: undefined });
      session.stored.update({ outcome: shown.outcome, outcomeSource: 'race', outcomeNote: shown.out ?? null });
    }
  }

  private hear(attempt: Attempt, event: AgentEvent): void {
    if (event.type === 'approval') this.relay.add(event, attempt);
    if (event.type === 'usage') this.count({ ...event, parentCallId: attempt.session.id });
    if (event.type === 'notice' && /--max-cost|worktree\.setup/.test(event.text) && !this.warnings.has(event.text)) {
      this.warnings.add(event.text);
      this.turn.emit(event);
    }
    if (attempt.hear(event)) this.publish();
    // What it spends on a reply with no call ends its turn anyway, so only a further step is stopped.
    const { maxCost } = this.context.options;
    const goesOn = event.type === 'state' && event.state === 'streaming';
    if (goesOn && maxCost !== undefined && (this.cost ?? 0) >= maxCost)
      this.halt(`Stopped at the budget of $${maxCost}.`);
  }

  private count(event: AgentEvent): void {
    if (event.type === 'usage' && event.cost !== undefined) this.cost = (this.cost ?? 0) + event.cost;
    this.turn.emit({ parentCallId: 'race', ...event });
  }

  private halt(why: string): void {
    this.limit ??= why;
    this.stopper.abort();
  }

  private publish(): void {
    this.turn.emit(this.event);
  }
}
