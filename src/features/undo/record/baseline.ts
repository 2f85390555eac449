import { randomUUID } from 'node:crypto';
import type { Blobs } from '../store/blobs.ts';
import type { Store } from '../store/store.ts';
import { hashOf } from '../store/version.ts';
import type { Pace } from './pace.ts';
import { type Difference, differences, Snapshot, withDifferences } from './snapshot.ts';
import { decodeSnapshot, encodeSnapshot } from './snapshot-encoding.ts';

/** With more differences from the stored snapshot than this, or than this share of it, a new one is stored. */
const MAX_DIFFERENCES = 500;
const MAX_SHARE = 0.02;

/** A snapshot as the store keeps it: little has to be written when little has changed. */
export interface StoredSnapshot {
  baseline?: string;
  differences: Difference[];
}

export async function readBaseline(store: Store, id: string | undefined, pace: Pace): Promise<Snapshot | undefined> {
  const row = store.db.get<{ entries: Buffer }>('SELECT entries FROM baselines WHERE id = ?', id ?? '');
  return row && decodeSnapshot(row.entries, pace);
}

/** The latest snapshot of a workspace, which spares the next walk from reading files again, in any process. */
export class Baseline {
  private readonly store: Store;
  private readonly blobs: Blobs;
  private readonly root: string;
  private stored?: { id: string; snapshot: Snapshot };
  private latest?: Snapshot;
  private sweeps?: number;

  constructor(store: Store, blobs: Blobs, root: string) {
    this.store = store;
    this.blobs = blobs;
    this.root = root;
  }

  /** Only entries whose contents are still in the store. */
  async recall(pace: Pace): Promise<Snapshot> {
    const { sweeps, db } = this.store;
    if (this.latest && this.sweeps === sweeps) return this.latest;
    if (!this.latest) {
      const id = db.get<{ id: string }>('SELECT id FROM baselines WHERE root = ? ORDER BY time DESC', this.root)?.id;
      const snapshot = await readBaseline(this.store, id, pace);
      if (id && snapshot) this.stored = { id, snapshot };
    }
    const known = this.latest ?? this.stored?.snapshot ?? new Snapshot();
    const lost: Difference[] = [];
    await pace.each(known, ([path, entry]) => {
      const hash = hashOf(entry.version);
      if (hash !== undefined && !this.blobs.has(hash)) lost.push([path]);
    });
    this.latest = withDifferences(known, lost);
    this.sweeps = sweeps;
    return this.latest;
  }

  /** What is at hand, for a walk that reads no file. */
  peek(): Snapshot | undefined {
    return this.latest;
  }

  remember(snapshot: Snapshot): void {
    this.latest = snapshot;
  }

  async save(snapshot: Snapshot, pace: Pace): Promise<StoredSnapshot> {
    const { db } = this.store;
    this.latest = snapshot;
    if (this.stored && db.get('SELECT 1 FROM baselines WHERE id = ?', this.stored.id)) {
      const found = differences(this.stored.snapshot, snapshot);
      if (found.length <= Math.max(MAX_DIFFERENCES, snapshot.size * MAX_SHARE))
        return { baseline: this.stored.id, differences: found };
    }
    const id = randomUUID();
    const entries = await encodeSnapshot(snapshot, pace);
    await pace.rest();
    db.run('INSERT INTO baselines VALUES (?, ?, ?, ?)', id, this.root, Date.now(), entries);
    this.stored = { id, snapshot };
    return { baseline: id, differences: [] };
  }
}
