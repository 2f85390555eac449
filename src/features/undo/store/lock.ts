import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { runProgram } from '../../../platform/process/run-program.ts';
import type { Database } from '../../../store/database.ts';
import { processMark } from '../../../store/leases.ts';

const POLL_MS = 40;

export interface LockRequest {
  /** The main database, which unsaved sessions share too. */
  db: Database;
  worktree: string;
  signal: AbortSignal;
  /** Told once, when another process is in the way. */
  onWait(pid: number): void;
}

async function parentOf(pid: number): Promise<number> {
  try {
    if (process.platform !== 'linux')
      return Number((await runProgram('ps', ['-o', 'ppid=', '-p', String(pid)])).stdout);
    return Number(/^PPid:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  } catch {
    return 0;
  }
}

async function isAncestor(candidate: number): Promise<boolean> {
  for (let pid = process.ppid; pid > 0; pid = await parentOf(pid)) if (pid === candidate) return true;
  return false;
}

/** Takes the lock, or else names the live process that has it. */
function claim(db: Database, key: string, token: string): number | undefined {
  try {
    return db.transaction(() => {
      const held = db.get<{ value: string }>('SELECT value FROM known WHERE key = ?', key)?.value;
      const [pid, mark] = held?.split(' ') ?? [];
      if (pid && processMark(Number(pid)) === mark) return Number(pid);
      db.run('REPLACE INTO known VALUES (?, ?)', key, token);
      return undefined;
    });
  } catch {
    // A database that cannot be written must not stop all work.
    return undefined;
  }
}

/** Runs work while no other Cairn changes the worktree. A lock whose owner has died is free at once. */
export async function withWorktreeLock<Result>(request: LockRequest, work: () => Promise<Result>): Promise<Result> {
  const { db, signal } = request;
  const key = `changing:${request.worktree}`;
  const token = `${process.pid} ${processMark(process.pid)} ${randomUUID()}`;
  let announced: number | undefined;
  for (let owner = claim(db, key, token); owner; owner = claim(db, key, token)) {
    if (owner !== announced && owner !== process.pid) {
      // A Cairn that runs this one as a command is waiting for it to end.
      if (await isAncestor(owner)) break;
      request.onWait(owner);
      announced = owner;
    }
    await sleep(POLL_MS, undefined, { signal });
  }
  try {
    return await work();
  } finally {
    release(db, key, token);
  }
}

function release(db: Database, key: string, token: string): void {
  try {
    db.run('DELETE FROM known WHERE key = ? AND value = ?', key, token);
  } catch {
    if (db.sqlite.open) setTimeout(release, 1000, db, key, token).unref();
  }
}
