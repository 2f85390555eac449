import { randomBytes } from 'node:crypto';
import type { ZodType } from 'zod';
import { CairnError, UsageError } from '../protocol/errors.ts';
import type { Entry } from '../protocol/messages.ts';
import type { Database } from './database.ts';
import { KeyValueStore } from './key-value-store.ts';
import { ownerOf, takeLease } from './leases.ts';
import { INFO_COLUMNS, type SessionInfo, titleFrom } from './session-info.ts';
import { insertSession, type StoredEntry, StoredSession, selectEntries } from './stored-session.ts';

export interface SessionFilter {
  /** Every project when absent. */
  project?: string;
  limit?: number;
  offset?: number;
}

function newInfo(project: string, cwd: string): SessionInfo {
  const now = Date.now();
  return {
    id: randomBytes(6).toString('hex'),
    project,
    cwd,
    title: '',
    createdAt: now,
    updatedAt: now,
    messageCount: 0,
    parentId: null,
    forkedAtIndex: null,
    lessonId: null,
    outcome: 'unlabeled',
    outcomeSource: null,
    outcomeNote: null,
  };
}

/** The saved sessions of every project. */
export class Sessions {
  private readonly db: Database;
  private readonly keyValues: KeyValueStore;

  constructor(db: Database) {
    this.db = db;
    this.keyValues = new KeyValueStore(db);
  }

  draft(project: string, cwd: string): StoredSession {
    return new StoredSession(this.db, newInfo(project, cwd), false);
  }

  /** Takes ownership; throws `SessionInUseError` when a live process has it. */
  open(idOrPrefix: string): StoredSession {
    const { id } = this.find(idOrPrefix);
    takeLease(this.db, id);
    return new StoredSession(this.db, this.find(id), true);
  }

  /** Newest first. */
  list({ project, limit = -1, offset = 0 }: SessionFilter): SessionInfo[] {
    return this.db.all(
      `SELECT ${INFO_COLUMNS} FROM sessions WHERE NOT hidden ${project ? 'AND project = @project' : ''}
       ORDER BY updated_at DESC, rowid DESC LIMIT @limit OFFSET @offset`,
      { project, limit, offset },
    );
  }

  /** Finds cleared sessions too. */
  find(idOrPrefix: string): SessionInfo {
    const prefix = idOrPrefix.trim().toLowerCase();
    const sql = `SELECT ${INFO_COLUMNS} FROM sessions WHERE id >= @prefix AND id < @prefix || 'z' LIMIT 6`;
    const [found, ...others] = prefix ? this.db.all<SessionInfo>(sql, { prefix }) : [];
    if (!found)
      throw new CairnError(`No session has the id "${idOrPrefix}". "cairn sessions list --all" shows the ids.`);
    if (others.length === 0) return found;
    const candidates = [found, ...others].map(({ id, title }) => `${id} (${title})`).join(', ');
    throw new CairnError(`Several sessions start with "${prefix}": ${candidates}. Give more of the id.`);
  }

  entries(id: string): StoredEntry[] {
    return selectEntries(this.db, 'session_id = ? ORDER BY seq', id);
  }

  /** The last entries that a transcript is drawn from, oldest first. */
  tail(id: string, limit: number): Entry[] {
    const clause = "session_id = ? AND role != 'epoch' ORDER BY seq DESC LIMIT ?";
    return selectEntries(this.db, clause, id, limit)
      .map(({ entry }) => entry)
      .reverse();
  }

  value<Value>(id: string, key: string, schema: ZodType<Value>): Value | undefined {
    return new StoredSession(this.db, this.find(id), true).get(key, schema);
  }

  successorOf(id: string): string {
    return this.keyValues.get(`editor-thread:${id}`) ?? id;
  }

  setSuccessor(id: string, next: string): void {
    this.keyValues.set(`editor-thread:${id}`, next);
  }

  inUse(id: string): boolean {
    return ownerOf(this.db, id) !== undefined;
  }

  rename(id: string, title: string): string {
    const clean = titleFrom(title);
    if (!clean) throw new UsageError('A title cannot be empty. Give the new title.');
    this.db.run('UPDATE sessions SET title = ? WHERE id = ?', clean, id);
    return clean;
  }

  /** Takes a session off the lists. It still opens by id. */
  hide(id: string): void {
    this.db.run('UPDATE sessions SET hidden = 1 WHERE id = ?', id);
  }

  delete(id: string): void {
    this.db.transaction(() => {
      const owner = ownerOf(this.db, id);
      if (owner) throw new CairnError(`Session ${id} is open in Cairn (process ${owner}). Close it, then delete it.`);
      this.db.run('DELETE FROM sessions WHERE id = ?', id);
    });
  }

  /** A new, unlabeled session with the entries before `endSeq`. The parent is only read. */
  fork(parentId: string, endSeq: number = Number.MAX_SAFE_INTEGER): SessionInfo {
    return this.db.transaction(() => {
      const parent = this.find(parentId);
      const kept = this.db.get<{ count: number }>(
        "SELECT count(*) AS count FROM entries WHERE session_id = ? AND seq < ? AND role IN ('user', 'assistant', 'tool')",
        parent.id,
        endSeq,
      );
      const messageCount = kept?.count ?? 0;
      const info: SessionInfo = {
        ...newInfo(parent.project, parent.cwd),
        title: parent.title,
        lessonId: parent.lessonId,
        parentId: parent.id,
        forkedAtIndex: messageCount - 1,
        messageCount,
      };
      insertSession(this.db, info);
      this.db.run(
        `INSERT INTO entries (session_id, seq, role, created_at, data)
         SELECT ?, seq, role, created_at, data FROM entries WHERE session_id = ? AND seq < ? ORDER BY seq`,
        info.id,
        parent.id,
        endSeq,
      );
      // Only choices carry over. Approvals, usage and what was read describe the parent's own course.
      this.db.run(
        "INSERT INTO session_values SELECT ?, key, value FROM session_values WHERE session_id = ? AND key GLOB 'choice:*'",
        info.id,
        parent.id,
      );
      return info;
    });
  }
}
