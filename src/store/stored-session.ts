import * as z from 'zod';
import { messageOf } from '../protocol/errors.ts';
import { type Entry, isMessage, textOf } from '../protocol/messages.ts';
import type { Database } from './database.ts';
import { releaseLease, takeLease } from './leases.ts';
import { INFO_COLUMNS, type SessionInfo, titleFrom } from './session-info.ts';

export interface StoredEntry<Kind extends Entry = Entry> {
  seq: number;
  entry: Kind;
}

export type SessionChange = Partial<
  Pick<SessionInfo, 'title' | 'cwd' | 'lessonId' | 'outcome' | 'outcomeSource' | 'outcomeNote'>
>;

/** Holds the title that a fork inherited. Its first prompt of its own replaces that, unless it was renamed. */
export const TITLED_BY_PROMPT = 'inherited-title';

const END = Number.MAX_SAFE_INTEGER;

/** Entries were typed when they were written, so they are not validated again. */
export function selectEntries<Kind extends Entry = Entry>(
  db: Database,
  clause: string,
  ...values: unknown[]
): StoredEntry<Kind>[] {
  const rows = db.all<{ seq: number; data: string }>(`SELECT seq, data FROM entries WHERE ${clause}`, ...values);
  return rows.map(({ seq, data }) => ({ seq, entry: JSON.parse(data) }));
}

export function insertSession(db: Database, info: SessionInfo): void {
  db.run(
    `INSERT INTO sessions (id, project, cwd, title, created_at, updated_at, message_count, parent_id, forked_at_index, lesson_id)
     VALUES (@id, @project, @cwd, @title, @createdAt, @updatedAt, @messageCount, @parentId, @forkedAtIndex, @lessonId)`,
    info,
  );
}

/**
 * A session that this process owns. A draft reaches the database with its first message.
 * What cannot be written waits in memory for the next try, so a full disk never ends a turn.
 */
export class StoredSession {
  readonly id: string;
  /** Told once each time that saving starts to fail. */
  onTrouble: (message: string) => void = () => {};
  private readonly db: Database;
  private known: SessionInfo;
  private stored: boolean;
  private nextSeq: number;
  private readonly storedEnd: number;
  private failing = false;
  private kept = false;
  private saving: NodeJS.Immediate | undefined;
  private unsaved: StoredEntry[] = [];
  private unsavedChange: SessionChange = {};
  private readonly unsavedValues = new Map<string, unknown>();

  /** An ephemeral session reads what was stored when it was opened, and keeps all that follows in memory. */
  constructor(db: Database, info: SessionInfo, stored: boolean | 'ephemeral') {
    this.id = info.id;
    this.db = db;
    this.known = info;
    this.stored = stored === true;
    const last = db.get<{ seq: number | null }>('SELECT max(seq) AS seq FROM entries WHERE session_id = ?', info.id);
    this.nextSeq = (last?.seq ?? -1) + 1;
    this.storedEnd = stored === 'ephemeral' ? this.nextSeq : END;
  }

  get info(): Readonly<SessionInfo> {
    return this.known;
  }

  /** False for a draft, and for an ephemeral session. */
  get saved(): boolean {
    return this.stored;
  }

  /** The `seq` that the next entry will get. */
  get end(): number {
    return this.nextSeq;
  }

  append(entry: Entry): number {
    const seq = this.nextSeq++;
    this.unsaved.push({ seq, entry });
    if (isMessage(entry))
      this.known = { ...this.known, messageCount: this.known.messageCount + 1, updatedAt: Date.now() };
    if (entry.role === 'user' && this.needsTitle()) this.update({ title: titleFrom(textOf(entry)) || 'Untitled' });
    else this.save();
    return seq;
  }

  /** Saves a draft that has no message yet, under this title unless it has one. */
  keep(title: string): void {
    this.kept = true;
    this.update({ title: this.known.title || title });
  }

  update(change: SessionChange): void {
    this.known = { ...this.known, ...change };
    this.unsavedChange = { ...this.unsavedChange, ...change };
    this.save();
  }

  /** The entries from `seq` on. */
  since(seq: number): StoredEntry[] {
    const stored = selectEntries(
      this.db,
      'session_id = ? AND seq >= ? AND seq < ? ORDER BY seq',
      this.id,
      seq,
      this.storedEnd,
    );
    return [...stored, ...this.unsaved.filter((item) => item.seq >= seq)];
  }

  /** Up to `limit` entries just before `seq`, or before the end; oldest first. */
  before(seq: number | undefined, limit: number): StoredEntry[] {
    const end = seq ?? END;
    const stored = selectEntries(
      this.db,
      'session_id = ? AND seq < ? ORDER BY seq DESC LIMIT ?',
      this.id,
      Math.min(end, this.storedEnd),
      limit,
    );
    return [...stored.reverse(), ...this.unsaved.filter((item) => item.seq < end)].slice(-limit);
  }

  last<Role extends Entry['role']>(role: Role): StoredEntry<Extract<Entry, { role: Role }>> | undefined {
    type Kind = Extract<Entry, { role: Role }>;
    return (
      this.unsaved.findLast((item): item is StoredEntry<Kind> => item.entry.role === role) ??
      selectEntries<Kind>(
        this.db,
        'session_id = ? AND role = ? AND seq < ? ORDER BY seq DESC LIMIT 1',
        this.id,
        role,
        this.storedEnd,
      )[0]
    );
  }

  /** A small piece of state kept beside the history. One that no longer fits `schema` is absent. */
  get<Value>(key: string, schema: z.ZodType<Value>): Value | undefined {
    if (this.unsavedValues.has(key)) return schema.safeParse(this.unsavedValues.get(key)).data;
    const sql = 'SELECT value FROM session_values WHERE session_id = ? AND key = ?';
    const row = this.db.get<{ value: string }>(sql, this.id, key);
    return row && schema.safeParse(JSON.parse(row.value)).data;
  }

  /** An undefined value removes the key. */
  set(key: string, value: unknown): void {
    this.unsavedValues.set(key, value);
    this.save();
  }

  /** As `set`, for a value that each step changes. It shares the write of an entry that follows at once, if one does. */
  setSoon(key: string, value: unknown): void {
    this.unsavedValues.set(key, value);
    this.saving ??= setImmediate(() => this.save());
  }

  /** Gives the session up, for another process to open. */
  close(): void {
    this.save();
    if (this.stored) this.attempt(() => releaseLease(this.db, this.id));
  }

  private needsTitle(): boolean {
    const { title, parentId } = this.known;
    const inherited = parentId ? this.get(TITLED_BY_PROMPT, z.string()) : undefined;
    if (inherited) this.unsavedValues.set(TITLED_BY_PROMPT, undefined);
    return !title || title === inherited;
  }

  private save(): void {
    clearImmediate(this.saving);
    this.saving = undefined;
    if (this.storedEnd !== END || (this.known.messageCount === 0 && !this.stored && !this.kept)) return;
    this.attempt(() => {
      this.known = this.db.transaction(() => this.write());
      this.stored = true;
      this.unsaved = [];
      this.unsavedChange = {};
      this.unsavedValues.clear();
    });
  }

  private attempt(work: () => void): void {
    try {
      work();
      this.failing = false;
    } catch (error) {
      const first = !this.failing;
      this.failing = true;
      if (first) this.onTrouble(`${messageOf(error)} This session is not being saved; Cairn will keep trying.`);
    }
  }

  private write(): SessionInfo {
    const { db, id } = this;
    if (!this.stored) {
      insertSession(db, this.known);
      takeLease(db, id);
    }
    for (const { seq, entry } of this.unsaved) {
      const sql = 'INSERT INTO entries (session_id, seq, role, created_at, data) VALUES (?, ?, ?, ?, ?)';
      db.run(sql, id, seq, entry.role, Date.now(), JSON.stringify(entry));
    }
    for (const [key, value] of this.unsavedValues) {
      if (value === undefined) db.run('DELETE FROM session_values WHERE session_id = ? AND key = ?', id, key);
      else db.run('REPLACE INTO session_values VALUES (?, ?, ?)', id, key, JSON.stringify(value));
    }
    // Another process may have renamed the session, so only what changed here is written over.
    const current = db.get<SessionInfo>(`SELECT ${INFO_COLUMNS} FROM sessions WHERE id = ?`, id) ?? this.known;
    const { messageCount, updatedAt } = this.known;
    const info = { ...current, ...this.unsavedChange, messageCount, updatedAt };
    db.run(
      `UPDATE sessions SET title = @title, cwd = @cwd, message_count = @messageCount, updated_at = @updatedAt, lesson_id = @lessonId,
         outcome = @outcome, outcome_source = @outcomeSource, outcome_note = @outcomeNote WHERE id = @id`,
      info,
    );
    return info;
  }
}
