import { isWithin } from '../../../platform/fs/paths.ts';
import { messageOf } from '../../../protocol/errors.ts';
import type { ToolResult } from '../../../protocol/tool.ts';
import type { ActiveCall } from '../../../protocol/turn.ts';
import { titleFrom } from '../../../store/session-info.ts';
import { noteworthy } from '../diffs.ts';
import type { TurnMark, UndoEnvironment } from '../environment.ts';
import type { Intent } from '../store/log.ts';
import { BEAT_MS, type SessionStore } from '../store/session-store.ts';
import { gapOf, isRoutine } from '../store/version.ts';
import { describeGaps, nameOf } from '../wording.ts';
import { touchedFiles } from './compare.ts';
import { Pace } from './pace.ts';
import type { Area, Scanner } from './scanner.ts';
import { differences, gapsIn, type Snapshot } from './snapshot.ts';

export interface Recording {
  call: ActiveCall;
  run(): Promise<ToolResult>;
  mark: TurnMark;
  signal: AbortSignal;
}

/** Makes a checkpoint of each call, and says what it cannot cover. */
export class Recorder {
  /** Settles when the latest call that has ended is recorded. */
  recorded: Promise<unknown> = Promise.resolve();
  private readonly environment: UndoEnvironment;
  private readonly scanner: Scanner;
  private readonly sessionStore: () => SessionStore;
  /** What the user was last told is not covered. */
  private told = '';
  private trouble = '';

  constructor(environment: UndoEnvironment, scanner: Scanner, sessionStore: () => SessionStore) {
    this.environment = environment;
    this.scanner = scanner;
    this.sessionStore = sessionStore;
  }

  /** Reads no file, so that the dialog does not wait for a baseline. */
  async cautions(call: ActiveCall, signal?: AbortSignal): Promise<string[]> {
    try {
      this.sessionStore();
    } catch (error) {
      return [`This cannot be undone. ${messageOf(error)}`];
    }
    const { snapshot } = await this.scanner.first(this.areaOf(call), new Pace(signal));
    this.told = this.uncovered(snapshot);
    const uncovered = withReach(this.told, call, this.environment);
    return uncovered ? [`Undo does not cover: ${uncovered}.`] : [];
  }

  /** The call runs even when the store cannot be written, with a warning. The worktree's lock must be held. */
  async record(recording: Recording): Promise<ToolResult> {
    let started = false;
    const run = (): Promise<ToolResult> => {
      started = true;
      return recording.run();
    };
    try {
      const sessionStore = this.sessionStore();
      return await sessionStore
        .working((worker) => this.watch(sessionStore, worker, { ...recording, run }))
        .finally(() => sessionStore.tidy());
    } catch (error) {
      if (started || recording.signal.aborted) throw error;
      this.warnOfTrouble(error);
      return this.runUnrecorded(recording);
    }
  }

  private areaOf({ touches }: ActiveCall): Area {
    const anywhere = touches.command !== undefined || touches.external;
    return anywhere ? this.scanner.workspace() : this.scanner.around(touches.writes ?? []);
  }

  private uncovered(snapshot: Snapshot): string {
    return describeGaps(gapsIn(snapshot), this.environment.root, this.environment.limits());
  }

  private async watch(
    sessionStore: SessionStore,
    worker: string,
    { call, run, mark, signal }: Recording,
  ): Promise<ToolResult> {
    const [area, pace, began] = [this.areaOf(call), new Pace(signal), Date.now()];
    const before = await sessionStore.snapshot(area, pace);
    const stored = area.rules
      ? await sessionStore.baseline.save(before, pace)
      : { differences: differences(new Map(), before) };
    const uncovered = this.uncovered(before);
    const draft = {
      kind: 'call' as const,
      label: titleFrom(this.environment.mask(`${call.name} ${call.subject}`)),
      uncovered: withReach(uncovered, call, this.environment),
      changes: [],
    };
    const intent = sessionStore.begin(worker, draft, mark, {
      starts: area.starts,
      began,
      before: stored,
      rules: area.rules?.texts,
    });
    if (uncovered && uncovered !== this.told) {
      this.told = uncovered;
      this.environment.emit({ type: 'notice', text: `Undo does not cover: ${uncovered}.` });
    }
    const heart = setInterval(() => beat(sessionStore, intent), BEAT_MS).unref();
    try {
      return await run();
    } finally {
      this.recorded = this.conclude(sessionStore, intent, { before, area, began }, mark);
      await this.recorded.finally(() => clearInterval(heart));
    }
  }

  private async conclude(
    sessionStore: SessionStore,
    intent: Intent,
    { before, area, began }: { before: Snapshot; area: Area; began: number },
    mark: TurnMark,
  ): Promise<void> {
    const { root, limits, emit } = this.environment;
    try {
      const { changes, after } = await sessionStore.changesSince(before, area, began);
      if (area.rules) sessionStore.baseline.remember(after);
      const shown = noteworthy(changes);
      sessionStore.log.finish(intent, changes.every(isRoutine) ? undefined : { ...intent.step, changes });
      if (shown.length === 0) return;
      mark.number ??= intent.step.turn;
      emit({ type: 'files_changed', paths: shown.map(({ path }) => nameOf(root, path)) });
      const lost = describeGaps(
        shown.flatMap((change) => gapOf(change) ?? []),
        root,
        limits(),
      );
      if (lost) emit({ type: 'notice', level: 'warning', text: `Changed, and not covered by undo: ${lost}.` });
    } catch (error) {
      this.warnOfTrouble(error);
      await this.reportUnrecorded(area, before, mark);
    }
  }

  private async runUnrecorded({ call, run, mark, signal }: Recording): Promise<ToolResult> {
    const area = this.areaOf(call);
    const { snapshot } = await this.scanner.first(area, new Pace(signal));
    try {
      return await run();
    } finally {
      await this.reportUnrecorded(area, snapshot, mark);
    }
  }

  private async reportUnrecorded(area: Area, before: Snapshot, mark: TurnMark): Promise<void> {
    const { snapshot } = await this.scanner.second(area, new Pace(), before);
    const paths = touchedFiles(before, snapshot).map((path) => nameOf(this.environment.root, path));
    for (const path of paths) mark.unrecorded.add(path);
    if (paths.length > 0) this.environment.emit({ type: 'files_changed', paths });
  }

  private warnOfTrouble(error: unknown): void {
    const why = messageOf(error);
    const text = `This change cannot be undone: no checkpoint was saved.${why === this.trouble ? '' : ` ${why}`}`;
    this.trouble = why;
    this.environment.emit({ type: 'notice', level: 'warning', text });
  }
}

/** Adds what a call's own words suggest that it will reach, beyond the files that can be compared. */
function withReach(
  uncovered: string,
  { args, touches }: ActiveCall,
  { root, worktree, resolve }: UndoEnvironment,
): string {
  const { command = '', external } = touches;
  const background = typeof args === 'object' && args !== null && 'background' in args && args.background === true;
  const git = /(^|[\s;&|(])git\s/.test(command);
  return [
    uncovered,
    git ? 'git’s commits, branches and index' : '',
    git && root !== worktree ? 'the rest of the repository' : '',
    external ||
    !isWithin(root, resolve(touches.cwd ?? '.')) ||
    /(^|[\s=>])["']?(~|\$HOME|\.\.(\/|\s|$)|\/(?!dev\/)\w)/.test(command)
      ? 'anything outside the workspace'
      : '',
    background ? 'what it changes in the background' : '',
  ]
    .filter(Boolean)
    .join('; ');
}

function beat(sessionStore: SessionStore, intent: Intent): void {
  try {
    sessionStore.log.beat(intent);
  } catch {
    // If the store stays unwritable, the end of the call reports it.
  }
}
