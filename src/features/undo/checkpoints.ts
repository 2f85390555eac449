import { isWithin } from '../../platform/fs/paths.ts';
import type { FileDiff } from '../../protocol/display.ts';
import { RefusedError } from '../../protocol/errors.ts';
import type { ChangesEvent } from '../../protocol/events.ts';
import type { ToolResult } from '../../protocol/tool.ts';
import type { ActiveCall } from '../../protocol/turn.ts';
import { titleFrom } from '../../store/session-info.ts';
import { diffsOf, netChanges } from './diffs.ts';
import type { TurnMark, UndoEnvironment } from './environment.ts';
import { gitView } from './git-view.ts';
import { Pace } from './record/pace.ts';
import { goesAnywhere, Recorder, type Recording } from './record/recorder.ts';
import { Scanner } from './record/scanner.ts';
import { type Proposal, Reverser } from './restore/reverser.ts';
import { bulkWrite } from './store/bulk-write.ts';
import { type Holder, withWorktreeLock } from './store/lock.ts';
import type { Step, Unseen } from './store/log.ts';
import { SessionStore } from './store/session-store.ts';
import { type Reversal, Timeline } from './timeline.ts';
import { describeUnseen } from './wording.ts';

const MOST_UNSEEN = 50;

/** One conversation's checkpoints: all that the feature, the commands and the tool use. */
export class Checkpoints {
  readonly environment: UndoEnvironment;
  private readonly scanner: Scanner;
  private readonly recorder: Recorder;
  private opened?: SessionStore;
  private warming?: { done: Promise<void>; stopper: AbortController };
  private closed = false;
  /** Those that the store would not take. */
  private unseenHere: Unseen[] = [];

  constructor(environment: UndoEnvironment) {
    this.environment = environment;
    this.scanner = new Scanner(environment);
    this.recorder = new Recorder(environment, this.scanner, () => this.sessionStore);
  }

  /** Takes the first baseline, in slices. Never rejects: a call that needs it takes it again, and says what is wrong. */
  warmUp(): Promise<void> {
    const stopper = new AbortController();
    const take = async (): Promise<void> => {
      const { sessionStore } = this;
      const pace = new Pace(stopper.signal);
      // A baseline that is to go with a deleted session must go before it is brought up to date, not after.
      sessionStore.tidy();
      const save = async (): Promise<unknown> =>
        sessionStore.baseline.save(await sessionStore.snapshot(this.scanner.workspace(), pace), pace);
      await sessionStore.working(() => bulkWrite(sessionStore.store.db, save));
      sessionStore.tidy();
    };
    this.warming ??= { stopper, done: take().catch(() => {}) };
    return this.warming.done;
  }

  cautions(call: ActiveCall, signal?: AbortSignal): Promise<string[]> {
    return this.recorder.cautions(call, signal);
  }

  async record(recording: Recording): Promise<ToolResult> {
    const { call, signal } = recording;
    if (goesAnywhere(call)) await this.warmed(signal);
    else await this.confirmLosses(recording);
    const paths = this.scanner.around(call.touches.writes ?? []).starts;
    return this.inTurn(paths, `${call.name} ${call.subject}`, signal, () => this.recorder.record(recording));
  }

  /** Absent when the turn left nothing changed. */
  async summary(mark: TurnMark): Promise<ChangesEvent | undefined> {
    await this.recorder.recorded;
    const { session, root, env } = this.environment;
    if (mark.unseen && mark.number === undefined)
      this.noteUnseen({ title: mark.title, label: mark.unseen, time: Date.now(), messages: session.info.messageCount });
    if (mark.number !== undefined && mark.reach.size > 0) this.noteReach(mark.number, [...mark.reach]);
    const diffs =
      mark.number === undefined ? [] : await this.diff(this.sessionStore.log.steps(session.id, mark.number));
    const note = 'cannot be undone';
    const files: ChangesEvent['files'] = [
      ...diffs.filter(({ path }) => !mark.unrecorded.has(path)).map(({ hunks: _hunks, ...file }) => file),
      ...[...mark.unrecorded].map((path) => ({ path, status: 'modified' as const, added: 0, removed: 0, note })),
    ];
    return files.length > 0 ? { type: 'changes', files, git: await gitView(root, env) } : undefined;
  }

  timeline(): Promise<Timeline> {
    const { sessionStore } = this;
    return sessionStore.working(async () => new Timeline(sessionStore.log.steps(this.environment.session.id)));
  }

  /** The turns after a reversal's steps that ran something of which no checkpoint holds anything. Each is named once. */
  unseen(timeline: Timeline, reversal: Reversal | undefined): Unseen[] {
    const since = reversal?.steps.findLast(({ unfinished }) => !unfinished)?.time ?? 0;
    return this.allUnseen().filter(({ time }) => time >= since && !timeline.wentPast(time));
  }

  /** What a rewind to this many messages cannot take back for the same reason, in a sentence. */
  describeUnseenSince(messages: number): string {
    return describeUnseen(this.allUnseen().filter((turn) => turn.messages > messages));
  }

  /** Whether pruning has taken any step made since the session had this many messages. */
  prunedSince(messages: number): boolean {
    return this.sessionStore.log.prunedUpTo(this.environment.session.id) > messages;
  }

  /** What some steps add up to, for the wanted paths only. */
  diff(steps: readonly Step[], wanted: (path: string) => boolean = () => true): Promise<FileDiff[]> {
    const { sessionStore } = this;
    const changes = steps.flatMap((step) => step.changes).filter(({ path }) => wanted(path));
    return sessionStore.working(async () => {
      const net = await netChanges(changes, sessionStore.blobs);
      sessionStore.blobs.flush();
      return diffsOf(net, sessionStore.blobs, this.environment);
    });
  }

  /** Changes nothing. Throws a `ConflictError` unless forced. */
  propose(reversal: Reversal, force: boolean, signal: AbortSignal): Promise<Proposal> {
    return this.sessionStore.working(() =>
      new Reverser(this.environment, this.sessionStore).propose(reversal, force, signal),
    );
  }

  /** `mark` is the turn that it belongs to, when the model asked for it. */
  async carryOut(proposal: Proposal, signal: AbortSignal, mark?: TurnMark): Promise<void> {
    const { sessionStore } = this;
    const reverser = new Reverser(this.environment, sessionStore);
    const paths = proposal.plan.changes.map(({ path }) => path);
    await this.inTurn(paths, proposal.reversal.label, signal, () =>
      sessionStore.working((worker) => reverser.carryOut(worker, proposal, signal, mark)),
    );
    sessionStore.tidy();
  }

  async close(): Promise<void> {
    this.warming?.stopper.abort();
    await Promise.allSettled([this.warming?.done, this.recorder.recorded]);
    this.closed = true;
    this.opened?.close();
  }

  get sessionStore(): SessionStore {
    if (this.closed) throw new Error('The conversation is closed.');
    this.opened ??= new SessionStore(this.environment, this.scanner);
    return this.opened;
  }

  private allUnseen(): Unseen[] {
    return [...this.sessionStore.log.unseen(this.environment.session.id), ...this.unseenHere];
  }

  private noteUnseen(unseen: Unseen): void {
    const { id } = this.environment.session;
    this.unseenHere.push(unseen);
    try {
      this.sessionStore.log.setUnseen(id, this.allUnseen().slice(-MOST_UNSEEN));
      this.unseenHere = [];
    } catch {
      // The call has said what is wrong with the store.
    }
  }

  private noteReach(turn: number, reach: string[]): void {
    try {
      this.sessionStore.log.setTurnReach(this.environment.session.id, turn, reach);
    } catch {
      // The next call will say what is wrong with the store.
    }
  }

  private async confirmLosses({ call, signal, ask }: Recording): Promise<void> {
    const losses = await this.recorder.losses(call, signal);
    if (!losses) return;
    const reason = `Undo cannot bring back: ${losses}.`;
    const answer = await ask({ kind: 'confirm', title: `Go ahead with ${call.name} ${call.subject}?`, reason });
    if (answer.choice === 'yes') return;
    const unattended = answer.choice === 'no' && answer.unattended;
    const why = unattended ? 'That needs approval, and there is nobody to ask' : 'The user said no';
    throw new RefusedError(`${reason} ${why}. Do not try it another way, and say what is left.`);
  }

  /** Waits for a baseline that is being taken. If none is, the call's own first snapshot serves as one. */
  private async warmed(signal: AbortSignal): Promise<void> {
    this.warming ??= { stopper: new AbortController(), done: Promise.resolve() };
    const { stopper, done } = this.warming;
    const stop = (): void => stopper.abort();
    signal.addEventListener('abort', stop);
    await done;
    signal.removeEventListener('abort', stop);
    signal.throwIfAborted();
  }

  private inTurn<Result>(
    paths: string[],
    doing: string,
    signal: AbortSignal,
    work: () => Promise<Result>,
  ): Promise<Result> {
    const { sessionsDb, worktree, extraDirs, emit, session } = this.environment;
    const folders = [worktree, ...extraDirs];
    const places = [...folders, ...paths.filter((path) => !folders.some((folder) => isWithin(folder, path)))];
    const onWait = (pid: number): void =>
      emit({ type: 'notice', text: `Waiting for another Cairn (process ${pid}) to finish changing this folder.` });
    const onLongWait = ({ title, doing }: Holder): void =>
      emit({
        type: 'notice',
        text:
          `Waiting for “${title}”, which is running ${titleFrom(doing)} in this folder. Changes here take turns, so that ` +
          'each session can undo its own. /fork --worktree gives this one a copy in which it need not wait.',
      });
    const holder = { sessionId: session.id, title: session.info.title, doing };
    return withWorktreeLock({ db: sessionsDb, places, holder, signal, onWait, onLongWait }, work);
  }
}
