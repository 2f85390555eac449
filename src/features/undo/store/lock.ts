import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isWithin } from '../../../platform/fs/paths.ts';
import { runProgram } from '../../../platform/process/run-program.ts';
import type { Database } from '../../../store/database.ts';
import { processMark } from '../../../store/leases.ts';

const POLL_MS = 40;
const PREFIX = 'changing:';

const LONG_WAIT_MS = 1000;

export interface Holder {
  sessionId: string;
  title: string;
  doing: string;
}

/** This process's own locks. */
const held = new Set<LockRequest>();

const overlap = (a: string, b: string): boolean => isWithin(a, b) || isWithin(b, a);

export interface LockRequest {
  /** The main database, which unsaved sessions share too. */
  db: Database;
  /** The folders and files that the work can change. */
  places: readonly string[];
  signal: AbortSignal;
  /** Who wants it, and for what. */
  holder: Holder;
  /** Told once, when another process is in the way. */
  onWait(pid: number): void;
  /** Told once, when another session of this process has been in the way for a while. */
  onLongWait(holder: Holder): void;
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

/** Takes the places, or else names a live process that has one inside or around them. `lenders` do not count. */
function claim({ db, places }: LockRequest, token: string, lenders: ReadonlySet<number>): number | undefined {
  try {
    return db.transaction(() => {
      const sql = `SELECT key, value FROM known WHERE key GLOB '${PREFIX}*'`;
      const borrowed = new Set<string>();
      for (const { key, value } of db.all<{ key: string; value: string }>(sql)) {
        const [taken, [pid, mark]] = [key.slice(PREFIX.length), value.split(' ')];
        if (!places.some((place) => overlap(place, taken))) continue;
        if (processMark(Number(pid)) !== mark) db.run('DELETE FROM known WHERE key = ?', key);
        else if (lenders.has(Number(pid))) borrowed.add(taken);
        else return Number(pid);
      }
      for (const place of places)
        if (!borrowed.has(place)) db.run('REPLACE INTO known VALUES (?, ?)', PREFIX + place, token);
      return undefined;
    });
  } catch {
    // A database that cannot be written must not stop all work.
    return undefined;
  }
}

/** Runs work while no other Cairn changes a place that overlaps these. A lock whose owner has died is free at once. */
export async function withWorktreeLock<Result>(request: LockRequest, work: () => Promise<Result>): Promise<Result> {
  const token = `${process.pid} ${processMark(process.pid)} ${randomUUID()}`;
  const lenders = new Set<number>();
  let announced: number | undefined;
  let explainAt = performance.now() + LONG_WAIT_MS;
  for (let owner = claim(request, token, lenders); owner; owner = claim(request, token, lenders)) {
    if (owner !== announced && owner !== process.pid) {
      // A Cairn that runs this one as a command is waiting for it to end.
      if (await isAncestor(owner)) lenders.add(owner);
      else request.onWait(owner);
      announced = owner;
    }
    const neighbour =
      performance.now() > explainAt &&
      [...held].find(
        ({ places, holder }) =>
          holder.sessionId !== request.holder.sessionId &&
          places.some((a) => request.places.some((b) => overlap(a, b))),
      );
    if (neighbour) {
      request.onLongWait(neighbour.holder);
      explainAt = Number.POSITIVE_INFINITY;
    }
    await sleep(POLL_MS, undefined, { signal: request.signal });
  }
  held.add(request);
  try {
    return await work();
  } finally {
    held.delete(request);
    release(request.db, token);
  }
}

function release(db: Database, token: string): void {
  try {
    db.run(`DELETE FROM known WHERE key GLOB '${PREFIX}*' AND value = ?`, token);
  } catch {
    if (db.sqlite.open) setTimeout(release, 1000, db, token).unref();
  }
}
