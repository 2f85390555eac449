import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Database, explainDatabaseError } from '../../../store/database.ts';
import { processMark } from '../../../store/leases.ts';

const MIGRATIONS = [
  `CREATE TABLE blobs (hash TEXT PRIMARY KEY, data BLOB NOT NULL);
   CREATE TABLE baselines (id TEXT PRIMARY KEY, root TEXT NOT NULL, time INTEGER NOT NULL, entries BLOB NOT NULL);
   CREATE TABLE workers (id TEXT PRIMARY KEY, pid INTEGER NOT NULL, mark TEXT NOT NULL);
   CREATE TABLE sweeps (count INTEGER NOT NULL);
   INSERT INTO sweeps VALUES (0);

   CREATE TABLE sessions (
     id TEXT PRIMARY KEY,
     draft_pid INTEGER,
     last_number INTEGER NOT NULL DEFAULT 0,
     pruned_messages INTEGER NOT NULL DEFAULT -1
   );
   CREATE TABLE steps (
     session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
     number INTEGER NOT NULL,
     turn INTEGER NOT NULL,
     messages INTEGER NOT NULL,
     time INTEGER NOT NULL,
     details TEXT NOT NULL,
     changes TEXT NOT NULL,
     PRIMARY KEY (session, number)
   );
   CREATE TABLE intents (
     session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
     number INTEGER NOT NULL,
     worker TEXT NOT NULL,
     root TEXT NOT NULL,
     baseline TEXT,
     alive_at INTEGER NOT NULL,
     data TEXT NOT NULL,
     PRIMARY KEY (session, number)
   );`,
  // Changes now record moves and where their bytes came from, which an older Cairn would misread. Baselines are only a
  // cache, and the old ones lack birth times.
  `ALTER TABLE sessions ADD COLUMN unseen TEXT;
   DELETE FROM baselines WHERE id NOT IN (SELECT baseline FROM intents WHERE baseline IS NOT NULL);`,
];

/** The checkpoints' own database, which every Cairn of one user shares. */
export class Store {
  readonly db: Database;

  /** Without a file, the store is private and vanishes with the process, however that ends. */
  constructor(file: string | undefined) {
    this.db = file ? open(file) : openNameless();
  }

  /** Changes whenever blobs or baselines have been removed. */
  get sweeps(): number {
    return this.db.get<{ count: number }>('SELECT count FROM sweeps')?.count ?? 0;
  }

  /** Nothing is swept while work runs, so the blobs that it saves need not be referred to until its end. */
  async working<Result>(work: (worker: string) => Promise<Result>): Promise<Result> {
    const id = randomUUID();
    this.db.run('INSERT INTO workers VALUES (?, ?, ?)', id, process.pid, processMark(process.pid) ?? '');
    try {
      return await work(id);
    } finally {
      try {
        this.db.run('DELETE FROM workers WHERE id = ?', id);
      } catch {
        // The row only puts off pruning, and stops counting when this process ends.
      }
    }
  }

  liveWorkers(): string[] {
    const workers = this.db.all<{ id: string; pid: number; mark: string }>('SELECT * FROM workers');
    return workers.filter(({ pid, mark }) => processMark(pid) === mark).map(({ id }) => id);
  }
}

function open(file: string): Database {
  const db = new Database(file, MIGRATIONS);
  try {
    // This lets pruning give space back. It needs a VACUUM to take effect, which is instant on a new file.
    if (db.sqlite.pragma('auto_vacuum', { simple: true }) === 0) db.sqlite.exec('PRAGMA auto_vacuum = 2; VACUUM');
    db.sqlite.exec('PRAGMA journal_size_limit = 8000000; PRAGMA secure_delete = FAST');
    return db;
  } catch (error) {
    db.close();
    throw explainDatabaseError(error, file);
  }
}

function openNameless(): Database {
  const folder = path.join(os.tmpdir(), `cairn-undo-${randomUUID()}`);
  try {
    return open(path.join(folder, 'unsaved.db'));
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
