import { isWithin } from '../../../platform/fs/paths.ts';
import { ownerOf } from '../../../store/leases.ts';
import type { TurnMark, UndoEnvironment } from '../environment.ts';
import { branchOf } from '../git-view.ts';
import { Baseline, readBaseline } from '../record/baseline.ts';
import { capture } from '../record/capture.ts';
import { compare } from '../record/compare.ts';
import { IgnoreRules } from '../record/ignore-rules.ts';
import { splitLate } from '../record/late.ts';
import { Pace } from '../record/pace.ts';
import { noteProvenance, type Witness } from '../record/provenance.ts';
import type { Area, Scanner } from '../record/scanner.ts';
import { Snapshot, withDifferences } from '../record/snapshot.ts';
import { changesMade } from '../restore/settle.ts';
import { withAllMembers } from '../sqlite/record.ts';
import { Blobs } from './blobs.ts';
import { type Intent, Log, type Step } from './log.ts';
import { prune } from './prune.ts';
import { type SavedSessions, savedSessions, UNSAVED } from './saved-sessions.ts';
import { Store } from './store.ts';
import { type Change, isRoutine } from './version.ts';

export const BEAT_MS = 1000;
/** A change this long after the last sign of life was made after Cairn had died. */
const STRAY_MS = 3 * BEAT_MS;

type Draft = Pick<Step, 'kind' | 'label' | 'uncovered' | 'reverses' | 'changes'>;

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
      for (const intent of this.log.abandoned(() => this.store.liveWorkers())) {
        if (!this.isHere(intent.step)) continue;
        await this.store.working(async (heir) => {
          const adopted = this.log.adopt(intent, heir);
          if (adopted) await this.recover(adopted, intent.aliveAt);
        });
      }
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

  begin(worker: string, draft: Draft, mark: TurnMark | undefined, how: Pick<Intent, 'watch' | 'moves'>): Intent {
    const { session, root } = this.environment;
    const place = { root, branch: branchOf(root), messages: session.info.messageCount, time: Date.now() };
    const step = { ...draft, ...place, title: mark?.title ?? draft.label, turn: mark?.number };
    return this.log.begin(session.id, worker, step, how);
  }

  /** Takes the second snapshot of a pair. A file tool needs no `witness`, since all that it writes is its own. */
  async changesSince(before: Snapshot, area: Area, witness?: Witness): Promise<{ changes: Change[]; after: Snapshot }> {
    const pace = new Pace();
    const after = await capture(await this.scanner.second(area, pace, before), before, this.blobs, pace);
    const changes = compare(before, after);
    if (witness) noteProvenance(changes, before, after, witness);
    return { changes: withAllMembers(changes, { before, after, starts: area.starts }, this.blobs), after };
  }

  /** Finishes a reversal that stopped part-way, as a step that holds only what it did. */
  async settle(intent: Intent): Promise<Change[]> {
    const { step, moves = [] } = intent;
    const changes = await changesMade(step.changes, moves, this.blobs, this.environment.limits());
    const reverses = step.reverses && { ...step.reverses, paths: [] };
    this.log.finish(intent, changes.length > 0 ? { ...step, changes, reverses, unfinished: true } : undefined);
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
      if ((await this.settle(intent)).length === 0) return;
      const text = `Cairn was killed part-way through ${step.label}. Run that again to finish it.`;
      this.environment.emit({ type: 'notice', level: 'warning', text });
      return;
    }
    const { baseline, differences } = watch.before;
    const base = baseline ? await readBaseline(this.store, baseline, new Pace()) : new Snapshot();
    // Without the first snapshot every file would look new.
    if (!base) return this.log.finish(intent);
    const area = { starts: watch.starts, rules: watch.rules && new IgnoreRules(watch.rules) };
    const witness = watch.rules && { text: watch.text ?? '', root: step.root, began: watch.began };
    const { changes, after } = await this.changesSince(withDifferences(base, differences), area, witness);
    const [own, late] = splitLate(changes, after, aliveAt + STRAY_MS);
    const stepOf = (part: Change[], more: Partial<Step>): Step | undefined =>
      part.every(isRoutine) ? undefined : { ...step, changes: part, ...more };
    const stray = stepOf(late, { kind: 'stray', label: 'changed after Cairn was killed' });
    this.log.finish(intent, stepOf(own, { cutShort: true }), stray);
  }
}
