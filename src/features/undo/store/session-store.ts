import { isWithin, statEntry } from '../../../platform/fs/paths.ts';
import { ownerOf } from '../../../store/leases.ts';
import type { TurnMark, UndoEnvironment } from '../environment.ts';
import { branchOf } from '../git-view.ts';
import { Baseline, readBaseline } from '../record/baseline.ts';
import { capture } from '../record/capture.ts';
import { compare } from '../record/compare.ts';
import { IgnoreRules } from '../record/ignore-rules.ts';
import { Pace } from '../record/pace.ts';
import type { Area, Scanner } from '../record/scanner.ts';
import { type Snapshot, withDifferences } from '../record/snapshot.ts';
import { Present } from '../restore/present.ts';
import { removeScratch } from '../restore/write-version.ts';
import { databasesIn, wholeDatabases } from '../sqlite/members.ts';
import { withAllMembers } from '../sqlite/record.ts';
import { cancelSwap } from '../sqlite/swap.ts';
import { Blobs } from './blobs.ts';
import { type Intent, Log, type Step, type Watch } from './log.ts';
import { prune } from './prune.ts';
import { type SavedSessions, savedSessions, UNSAVED } from './saved-sessions.ts';
import { Store } from './store.ts';
import { type Change, isRoutine, same } from './version.ts';

export const BEAT_MS = 1000;
/** A change this long after the last sign of life was made after Cairn had died. */
const STRAY_MS = 3 * BEAT_MS;

type Draft = Pick<Step, 'kind' | 'label' | 'uncovered' | 'reverses' | 'changes'>;

/** When a file or link last changed. Bringing back what is gone, or removing an empty folder, can lose no work. */
function changedAt(path: string): number {
  try {
    const stats = statEntry(path);
    return stats && !stats.isDirectory() ? stats.ctimeMs : 0;
  } catch {
    return 0;
  }
}

/** The open store as one conversation uses it: snapshots in, steps out, and recovery after a crash. */
export class SessionStore {
  readonly blobs: Blobs;
  readonly log: Log;
  readonly baseline: Baseline;
  readonly store: Store;
  private readonly saved: SavedSessions;
  private readonly environment: UndoEnvironment;
  private readonly scanner: Scanner;

  constructor(environment: UndoEnvironment, scanner: Scanner) {
    this.environment = environment;
    this.scanner = scanner;
    this.store = new Store(environment.storeFile);
    this.blobs = new Blobs(this.store.db);
    this.saved = environment.storeFile ? savedSessions(environment.sessionsDb) : UNSAVED;
    this.log = new Log(this.store.db, this.saved.lineageOf);
    this.baseline = new Baseline(this.store, this.blobs, environment.root);
  }

  /** All use of blobs goes through here. It first finishes the steps that a killed Cairn left in this worktree. */
  working<Result>(work: (worker: string) => Promise<Result>): Promise<Result> {
    return this.store.working(async (worker) => {
      for (const intent of this.log.abandoned(() => this.store.liveWorkers()))
        if (this.isHere(intent.step)) await this.recover(intent, intent.aliveAt);
      return work(worker);
    });
  }

  isHere({ root }: Step): boolean {
    return isWithin(this.environment.worktree, root) || isWithin(root, this.environment.worktree);
  }

  async snapshot(area: Area, pace: Pace): Promise<Snapshot> {
    const known = area.rules ? await this.baseline.recall(pace) : undefined;
    return capture(await this.scanner.first(area, pace, known), known, this.blobs, pace);
  }

  begin(worker: string, draft: Draft, mark: TurnMark | undefined, watch?: Watch): Intent {
    const { session, root } = this.environment;
    const place = { root, branch: branchOf(root), messages: session.info.messageCount, time: Date.now() };
    const step = { ...draft, ...place, title: mark?.title ?? draft.label, turn: mark?.number };
    return this.log.begin(session.id, worker, step, watch);
  }

  /** Takes the second snapshot of a pair. */
  async changesSince(before: Snapshot, area: Area, began: number): Promise<{ changes: Change[]; after: Snapshot }> {
    const pace = new Pace();
    const walked = await this.scanner.second(area, pace, before);
    const after = await capture(walked, before, this.blobs, pace);
    const pair = { before, after, starts: area.starts };
    return { changes: withAllMembers(compare(before, walked, began), pair, this.blobs), after };
  }

  /** Finishes a reversal that stopped part-way, as a step that holds only what it did. */
  async settle(intent: Intent): Promise<Change[]> {
    const { step } = intent;
    const present = new Present(this.blobs, this.environment.limits());
    const unfinished = new Set<string>();
    removeScratch(step.changes);
    for (const members of databasesIn(step.changes).values()) cancelSwap(members, this.blobs);
    for (const { path, after } of step.changes) if (!same(await present.at(path), after)) unfinished.add(path);
    const missed = wholeDatabases(step.changes, (path) => unfinished.has(path));
    const changes = step.changes.filter(({ path }) => !missed.has(path));
    const reverses = step.reverses && { ...step.reverses, paths: step.reverses.paths.filter((at) => !missed.has(at)) };
    this.log.finish(intent, changes.length > 0 ? { ...step, changes, reverses } : undefined);
    return changes;
  }

  /** Never throws: what cannot be pruned now is pruned later. */
  tidy(): void {
    const { session, root, sessionsDb, limits } = this.environment;
    try {
      prune(this.store, this.log, {
        ...this.saved,
        diskBytes: limits().diskBytes,
        root,
        inUse: (id) => id === session.id || ownerOf(sessionsDb, id) !== undefined,
      });
    } catch {
      // The next write to the store will report whatever is wrong with it.
    }
  }

  close(): void {
    this.store.db.close();
  }

  private async recover(intent: Intent, aliveAt: number): Promise<void> {
    const { step, watch } = intent;
    if (!watch) {
      await this.settle(intent);
      return;
    }
    const { baseline, differences } = watch.before;
    const base = baseline ? await readBaseline(this.store, baseline, new Pace()) : new Map();
    // Without the first snapshot every file would look new.
    if (!base) return this.log.finish(intent);
    const area = { starts: watch.starts, rules: watch.rules && new IgnoreRules(watch.rules) };
    const { changes } = await this.changesSince(withDifferences(base, differences), area, watch.began);
    const latePaths = wholeDatabases(changes, (path) => changedAt(path) > aliveAt + STRAY_MS);
    const late = new Set(changes.filter(({ path }) => latePaths.has(path)));
    const stepOf = (part: Change[], more: Partial<Step>): Step | undefined =>
      part.every(isRoutine) ? undefined : { ...step, changes: part, ...more };
    const own = changes.filter((change) => !late.has(change));
    const stray = stepOf([...late], { kind: 'stray', label: 'changed after Cairn was killed' });
    this.log.finish(intent, stepOf(own, { cutShort: true }), stray);
  }
}
