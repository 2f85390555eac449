import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { CairnError, codeOf } from '../protocol/errors.ts';
import type { Database } from './database.ts';

export class SessionInUseError extends CairnError {
  readonly sessionId: string;

  constructor(sessionId: string, pid: number) {
    super(
      `Session ${sessionId} is open in another Cairn (process ${pid}). Close it there, or work on a fork: cairn --resume ${sessionId} --fork`,
    );
    this.sessionId = sessionId;
  }
}

/** When a process started, in seconds, for systems without /proc. Throws when it is gone. */
export function startTimeOf(pid: number): string {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const started = execFileSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], {
    env,
    encoding: 'utf8',
    stdio: 'pipe',
  });
  return String(Date.parse(`${started.trim()} UTC`) / 1000);
}

let ownStart: string | undefined;

function ownMark(pid: number): string | undefined {
  if (pid !== process.pid) return undefined;
  ownStart ??= startTimeOf(pid);
  return ownStart;
}

/** A mark that tells a process from a later one with the same id; undefined when it is gone. */
export function processMark(pid: number): string | undefined {
  try {
    if (process.platform !== 'linux') return process.kill(pid, 0) ? (ownMark(pid) ?? startTimeOf(pid)) : undefined;
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const startTime = fields[18];
    return state === 'Z' ? undefined : startTime;
  } catch (error) {
    return codeOf(error) === 'EPERM' ? 'alive' : undefined;
  }
}

/** The live process that owns a session, which may be this one. */
export function ownerOf(db: Database, sessionId: string): number | undefined {
  const lease = db.get<{ pid: number; started: string }>('SELECT * FROM leases WHERE session_id = ?', sessionId);
  return lease && processMark(lease.pid) === lease.started ? lease.pid : undefined;
}

export function takeLease(db: Database, sessionId: string): void {
  db.transaction(() => {
    const owner = ownerOf(db, sessionId);
    if (owner) throw new SessionInUseError(sessionId, owner);
    db.run('REPLACE INTO leases VALUES (?, ?, ?)', sessionId, process.pid, processMark(process.pid) ?? '');
  });
}

export function releaseLease(db: Database, sessionId: string): void {
  db.run('DELETE FROM leases WHERE session_id = ? AND pid = ?', sessionId, process.pid);
}
