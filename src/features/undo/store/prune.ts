import fs from 'node:fs';
import type { Database } from '../../../store/database.ts';
import { processMark } from '../../../store/leases.ts';
import { snapshotText } from '../record/snapshot-encoding.ts';
import type { Log } from './log.ts';
import type { SavedSessions } from './saved-sessions.ts';
import type { Store } from './store.ts';

/** Pruning goes this far under the budget, so that it is not needed again at once. */
const HEADROOM = 0.85;
const HASHES = /"hash":"([0-9a-f]{64})"/g;

export interface Pruning extends SavedSessions {
  diskBytes: number;
  /** Its baseline stays. */
  root: string;
  /** The latest turn of such a session stays, since it may still be running. */
  inUse(session: string): boolean;
}

function usedBytes({ sqlite }: Database): number {
  const read = (name: string): number => Number(sqlite.pragma(name, { simple: true }));
  return (read('page_count') - read('freelist_count')) * read('page_size');
}

/** Removes the blobs that nothing refers to. */
function sweep(db: Database): void {
  const live = new Set<string | undefined>();
  const sql = 'SELECT changes FROM steps UNION ALL SELECT entries FROM baselines UNION ALL SELECT data FROM intents';
  for (const value of db.sqlite.prepare(sql).pluck().iterate()) {
    const text = Buffer.isBuffer(value) ? snapshotText(value) : String(value);
    for (const [, hash] of text.matchAll(HASHES)) live.add(hash);
  }
  for (const { hash } of db.all<{ hash: string }>('SELECT hash FROM blobs'))
    if (!live.has(hash)) db.run('DELETE FROM blobs WHERE hash = ?', hash);
  db.run('UPDATE sweeps SET count = count + 1');
}

function dropBaseline(db: Database, id: string): void {
  db.run('DELETE FROM baselines WHERE id = ? AND NOT EXISTS (SELECT 1 FROM intents WHERE baseline = baselines.id)', id);
}

/** Whole turns and other workspaces' baselines, oldest first, each as the action that drops it. */
function droppable(db: Database, { root, inUse }: Pruning): Array<() => void> {
  const turns = db.all<{ id: string; turn: number; messages: number; time: number }>(
    `SELECT session AS id, turn, max(messages) AS messages, max(time) AS time FROM steps GROUP BY session, turn
     ORDER BY turn`,
  );
  const latest = new Map(turns.map(({ id, turn }) => [id, turn]));
  const finished = turns.filter(({ id, turn }) => latest.get(id) !== turn || !inUse(id));
  const baselines = db.all<{ id: string; time: number }>('SELECT id, time FROM baselines WHERE root <> ?', root);
  const dropTurn = ({ id, turn, messages }: (typeof turns)[number]): void => {
    db.run('DELETE FROM steps WHERE session = ? AND turn <= ?', id, turn);
    db.run('UPDATE sessions SET pruned_messages = max(pruned_messages, ?) WHERE id = ?', messages, id);
  };
  return [
    ...finished.map((turn) => ({ time: turn.time, drop: () => dropTurn(turn) })),
    ...baselines.map(({ id, time }) => ({ time, drop: () => dropBaseline(db, id) })),
  ]
    .sort((a, b) => a.time - b.time)
    .map(({ drop }) => drop);
}

/**
 * Says whether there were any. Their forks first take what they inherit. The baselines of the folders that they changed
 * go too, since those still hold the files as they were before.
 */
function dropDeletedSessions(db: Database, log: Log, { isSaved, forksOf }: Pruning): boolean {
  const deleted = db
    .all<{ id: string; draft: number | null }>('SELECT id, draft_pid AS draft FROM sessions')
    .filter(({ id, draft }) => !isSaved(id) && !(draft && processMark(draft)));
  for (const { id } of deleted) for (const fork of forksOf(id)) log.enrol(fork);
  const sql = "SELECT id FROM baselines WHERE root IN (SELECT details ->> 'root' FROM steps WHERE session = ?)";
  for (const { id } of deleted) {
    for (const baseline of db.all<{ id: string }>(sql, id)) dropBaseline(db, baseline.id);
    db.run('DELETE FROM sessions WHERE id = ?', id);
  }
  return deleted.length > 0;
}

/** Drops what deleted sessions left and what the budget has no room for. It waits for a moment when nobody works. */
export function prune(store: Store, log: Log, pruning: Pruning): void {
  const { db } = store;
  const swept = db.transaction(() => {
    if (store.liveWorkers().length > 0) return false;
    db.run('DELETE FROM workers');
    const baselines = db.all<{ id: string; root: string }>('SELECT id, root FROM baselines ORDER BY time DESC');
    for (const [index, { id, root }] of baselines.entries())
      if (baselines.findIndex((other) => other.root === root) < index || !fs.existsSync(root)) dropBaseline(db, id);
    const over = usedBytes(db) > pruning.diskBytes;
    if (!dropDeletedSessions(db, log, pruning) && !over) return false;
    sweep(db);
    const queue = over ? droppable(db, pruning) : [];
    while (queue.length > 0 && usedBytes(db) > pruning.diskBytes * HEADROOM) {
      for (const drop of queue.splice(0, Math.ceil(queue.length / 8))) drop();
      sweep(db);
    }
    return true;
  });
  if (swept) db.sqlite.exec('PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE)');
}
