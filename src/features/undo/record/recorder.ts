import { basename } from 'node:path';
import { messageOf } from '../../../protocol/errors.ts';
import type { ToolResult } from '../../../protocol/tool.ts';
import type { ActiveCall, Turn } from '../../../protocol/turn.ts';
import { titleFrom } from '../../../store/session-info.ts';
import { noteworthy } from '../diffs.ts';
import type { TurnMark, UndoEnvironment } from '../environment.ts';
import type { Intent } from '../store/log.ts';
import { BEAT_MS, type SessionStore } from '../store/session-store.ts';
import { gapsOf, isRoutine } from '../store/version.ts';
import { describeGaps, listed, nameOf } from '../wording.ts';
import { touchedFiles } from './compare.ts';
import { Pace } from './pace.ts';
import { textOfCall, type Witness } from './provenance.ts';
import { reachOf } from './reach.ts';
import type { Area, Scanner } from './scanner.ts';
import { differences, gapsIn, Snapshot } from './snapshot.ts';

export interface Recording {
  call: ActiveCall;
  run(): Promise<ToolResult>;
  mark: TurnMark;
  signal: AbortSignal;
  ask: Turn['ask'];
}

export function goesAnywhere({ touches }: ActiveCall): boolean {
  return touches.command !== undefined || Boolean(touches.external);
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
  private readonly cautioned = new WeakSet<ActiveCall>();
  /** The turn in which the workspace's latest snapshot was taken. */
  private snapshotted?: TurnMark;

  constructor(environment: UndoEnvironment, scanner: Scanner, sessionStore: () => SessionStore) {
    this.environment = environment;
    this.scanner = scanner;
    this.sessionStore = sessionStore;
  }

  /** Reads no file, so that the dialog does not wait for a baseline. */
  async cautions(call: ActiveCall, signal?: AbortSignal): Promise<string[]> {
    let known: Snapshot | undefined;
    try {
      known = this.sessionStore().baseline.peek();
    } catch (error) {
      return [`This cannot be undone. ${messageOf(error)}`];
    }
    const { snapshot } = await this.scanner.first(this.areaOf(call), new Pace(signal), known);
    this.told = this.uncovered(snapshot);
    this.cautioned.add(call);
    const uncovered = listed([this.told, ...reachOf(call, this.environment)]);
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

  /** What a file tool would destroy for good, in words, unless the approval has just said so. A move destroys nothing. */
  async losses(call: ActiveCall, signal: AbortSignal): Promise<string> {
    if (goesAnywhere(call) || call.name === 'move') return '';
    const area = this.areaOf(call);
    const { snapshot } = await this.scanner.first(area, new Pace(signal));
    const repositories = [...snapshot].flatMap(([path, { version }]) =>
      version.kind === 'unsaved' && version.why === 'git' && !area.starts.includes(path) ? [{ ...version, path }] : [],
    );
    const gaps = [...(this.cautioned.has(call) ? [] : gapsIn(snapshot)), ...repositories];
    return describeGaps(gaps, this.environment.root, this.environment.limits());
  }

  private labelOf({ name, subject }: ActiveCall): string {
    return titleFrom(this.environment.mask(`${name} ${subject}`));
  }

  private areaOf(call: ActiveCall): Area {
    return goesAnywhere(call) ? this.scanner.workspace() : this.scanner.around(call.touches.writes ?? []);
  }

  /** What a turn has covered once stays covered to its end, so that it cannot ignore a folder and then lose it. */
  private async prepare(sessionStore: SessionStore, call: ActiveCall, mark: TurnMark, pace: Pace): Promise<Area> {
    const [area, keep] = [this.areaOf(call), this.snapshotted === mark];
    if (area.rules) return { ...area, keep };
    const { baseline } = sessionStore;
    if (!keep && call.touches.writes?.some((path) => basename(path) === '.gitignore')) {
      baseline.remember(await sessionStore.snapshot(this.scanner.workspace(), pace));
      this.snapshotted = mark;
    }
    return this.scanner.withHardLinks(area, pace, baseline.peek());
  }

  private uncovered(snapshot: Snapshot): string {
    return describeGaps(gapsIn(snapshot), this.environment.root, this.environment.limits());
  }

  private async watch(
    sessionStore: SessionStore,
    worker: string,
    { call, run, mark, signal }: Recording,
  ): Promise<ToolResult> {
    const pace = new Pace(signal);
    const area = await this.prepare(sessionStore, call, mark, pace);
    const before = await sessionStore.snapshot(area, pace);
    if (area.rules) this.snapshotted = mark;
    const stored = area.rules
      ? await sessionStore.baseline.save(before, pace)
      : { differences: differences(new Snapshot(), before) };
    const uncovered = this.uncovered(before);
    const reach = reachOf(call, this.environment);
    if (area.rules && uncovered) mark.reach.add(uncovered);
    for (const part of reach) mark.reach.add(part);
    const draft = {
      kind: 'call' as const,
      label: this.labelOf(call),
      uncovered: listed([uncovered, ...reach]),
      changes: [],
    };
    const { root, mask } = this.environment;
    const began = Date.now();
    const witness = area.rules && { text: mask(textOfCall(call)), root, began };
    const watch = { starts: area.starts, began, before: stored, rules: area.rules?.texts, text: witness?.text };
    const intent = sessionStore.begin(worker, draft, mark, { watch });
    if (uncovered && uncovered !== this.told) {
      this.told = uncovered;
      this.environment.emit({ type: 'notice', text: `Undo does not cover: ${uncovered}.` });
    }
    const heart = setInterval(() => beat(sessionStore, intent), BEAT_MS).unref();
    try {
      return await run();
    } finally {
      this.recorded = this.conclude(sessionStore, intent, { before, area, witness }, mark);
      await this.recorded.finally(() => clearInterval(heart));
    }
  }

  private async conclude(
    sessionStore: SessionStore,
    intent: Intent,
    { before, area, witness }: { before: Snapshot; area: Area; witness?: Witness },
    mark: TurnMark,
  ): Promise<void> {
    const { root, limits, emit } = this.environment;
    try {
      const { changes, after } = await sessionStore.changesSince(before, area, witness);
      if (area.rules) sessionStore.baseline.remember(after);
      const shown = noteworthy(changes);
      sessionStore.log.finish(intent, changes.every(isRoutine) ? undefined : { ...intent.step, changes });
      if (shown.length === 0 && witness) mark.unseen ??= intent.step.label;
      if (shown.length === 0) return;
      mark.number ??= intent.step.turn;
      emit({ type: 'files_changed', paths: shown.map(({ path }) => nameOf(root, path)) });
      const lost = describeGaps(gapsOf(shown), root, limits());
      if (lost) emit({ type: 'notice', level: 'warning', text: `Changed, and not covered by undo: ${lost}.` });
    } catch (error) {
      this.warnOfTrouble(error);
      mark.unseen ??= intent.step.label;
      await this.reportUnrecorded(area, before, mark);
    }
  }

  private async runUnrecorded({ call, run, mark, signal }: Recording): Promise<ToolResult> {
    const area = this.areaOf(call);
    mark.unseen ??= this.labelOf(call);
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

function beat(sessionStore: SessionStore, intent: Intent): void {
  try {
    sessionStore.log.beat(intent);
  } catch {
    // If the store stays unwritable, the end of the call reports it.
  }
}
