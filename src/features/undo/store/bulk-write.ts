import fs from 'node:fs';
import { createRequire } from 'node:module';
import type { Database } from '../../../store/database.ts';

/** SQLite's own default, in pages of 4 KB. */
const AUTO_FOLD_PAGES = 1000;

/** The first write after a fold starts the log afresh, which waits for the disk too. So that write is made here. */
const FOLD = `const { driver, file } = require('node:worker_threads').workerData;
  const db = new (require(driver))(file, { fileMustExist: true });
  db.pragma('wal_checkpoint(PASSIVE)');
  db.pragma('journal_size_limit = 0');
  db.transaction(() => db.pragma('user_version = ' + db.pragma('user_version', { simple: true }))).immediate();
  db.close();`;

/** Never rejects: what is not folded here is folded by a later write. */
async function foldOffThread(file: string): Promise<void> {
  const size = fs.statSync(`${file}-wal`, { throwIfNoEntry: false })?.size ?? 0;
  if (size < AUTO_FOLD_PAGES * 4096) return;
  const { Worker } = await import('node:worker_threads');
  const workerData = { file, driver: createRequire(import.meta.url).resolve('better-sqlite3') };
  await new Promise((resolve) => new Worker(FOLD, { eval: true, workerData }).on('error', resolve).on('exit', resolve));
}

/**
 * Runs work that writes a lot in the background. Every 4 MB SQLite would fold its log into the database and wait for
 * the disk, which on a busy one holds up typing. Here that is done once, afterwards, on another thread.
 */
export async function bulkWrite(db: Database, work: () => Promise<unknown>): Promise<void> {
  db.sqlite.pragma('wal_autocheckpoint = 0');
  try {
    await work();
    await foldOffThread(db.file);
  } finally {
    if (db.sqlite.open) db.sqlite.pragma(`wal_autocheckpoint = ${AUTO_FOLD_PAGES}`);
  }
}
