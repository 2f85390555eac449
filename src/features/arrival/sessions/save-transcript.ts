import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { CairnError } from '../../../protocol/errors.ts';
import { type Entry, textOf } from '../../../protocol/messages.ts';
import type { Database } from '../../../store/database.ts';
import { type SessionInfo, titleFrom } from '../../../store/session-info.ts';
import { insertSession } from '../../../store/stored-session.ts';
import type { ProjectContext } from '../../context.ts';
import type { TranscriptItem } from './transcript.ts';

const RECORD = 'imported';
const BATCH_LENGTH = 2_000_000;
/** What a half-read session is filed under. One that a killed import left behind goes at a later import. */
const STAGING = '#importing';
const STAGING_MS = 3_600_000;

const record = z.object({ size: z.number(), entries: z.number(), title: z.string() });

/** Cairn's copy of another agent's session. `size` and `title` are those of the original when it was copied. */
export interface Copy extends z.infer<typeof record> {
  info: SessionInfo;
  continued: boolean;
}

export function copyOf({ db, sessions }: ProjectContext, id: string): Copy | undefined {
  const found = db.get<{ entries: number }>(
    'SELECT (SELECT count(*) FROM entries WHERE session_id = @id) AS entries FROM sessions WHERE id = @id',
    { id },
  );
  const made = found && sessions.value(id, RECORD, record);
  return made && { ...made, info: sessions.find(id), continued: found.entries !== made.entries };
}

interface Read extends Pick<SessionInfo, 'title' | 'createdAt' | 'updatedAt' | 'messageCount'> {
  entries: number;
  answered: boolean;
}

/** Writes in batches, so that neither the memory nor the write lock is held for the whole of a large file. */
async function stage(db: Database, id: string, time: number, items: AsyncIterable<TranscriptItem>): Promise<Read> {
  const read: Read = { title: '', createdAt: 0, updatedAt: time, messageCount: 0, entries: 0, answered: false };
  let [batch, length, prompt] = [[] as unknown[][], 0, ''];
  const flush = (): void => {
    const sql = 'INSERT INTO entries (session_id, seq, role, created_at, data) VALUES (?, ?, ?, ?, ?)';
    db.transaction(() => {
      for (const row of batch) db.run(sql, id, ...row);
    });
    [batch, length] = [[], 0];
  };
  for await (const item of items) {
    if ('title' in item) {
      read.title = item.title;
      continue;
    }
    read.updatedAt = item.at ?? read.updatedAt;
    read.createdAt ||= read.updatedAt;
    const seq = read.entries++;
    const entry: Entry =
      'message' in item
        ? item.message
        : { role: 'compaction', keepFrom: seq, shrunkBefore: seq, summary: item.summary };
    read.messageCount += Number('message' in item);
    read.answered ||= entry.role === 'assistant';
    // A session often opens with a command such as /model, which says nothing about it.
    if (entry.role === 'user' && (!prompt || (!read.answered && prompt.startsWith('/')))) prompt = textOf(entry);
    const data = JSON.stringify(entry);
    batch.push([seq, entry.role, read.updatedAt, data]);
    length += data.length;
    if (length > BATCH_LENGTH) flush();
  }
  flush();
  return { ...read, title: titleFrom(db.asStored(read.title || prompt)) || 'Untitled' };
}

export interface Original {
  id: string;
  cwd: string;
  size: number;
  /** For lines that have none. */
  time: number;
}

/** The copy appears whole, or not at all. Undefined when there is no reply in it. */
export async function saveTranscript(
  project: ProjectContext,
  original: Original,
  items: AsyncIterable<TranscriptItem>,
): Promise<SessionInfo | undefined> {
  const { db, sessions } = project;
  const { id, cwd, size, time } = original;
  const staged = { ...sessions.draft(STAGING, cwd).info, id: `~${randomBytes(6).toString('hex')}` };
  db.transaction(() => {
    db.run('DELETE FROM sessions WHERE project = ? AND created_at < ?', STAGING, Date.now() - STAGING_MS);
    insertSession(db, staged);
    sessions.hide(staged.id);
    db.run('DELETE FROM indexed WHERE session_id = ?', staged.id);
  });
  try {
    const { entries, answered, ...read } = await stage(db, staged.id, time, items);
    if (!answered) return undefined;
    return db.transaction(() => {
      const earlier = copyOf(project, id);
      if (earlier?.continued) throw new CairnError('Its copy has just gone on in Cairn, and is kept.');
      if (earlier) sessions.delete(id);
      const title = earlier && earlier.info.title !== earlier.title ? earlier.info.title : read.title;
      const info = { ...(earlier?.info ?? staged), ...read, id, project: project.id, title };
      insertSession(db, info);
      db.run(
        'UPDATE sessions SET outcome = @outcome, outcome_source = @outcomeSource, outcome_note = @outcomeNote WHERE id = @id',
        info,
      );
      db.run('UPDATE entries SET session_id = ? WHERE session_id = ?', id, staged.id);
      db.run(
        'INSERT INTO session_values VALUES (?, ?, ?)',
        id,
        RECORD,
        JSON.stringify({ size, entries, title: read.title }),
      );
      return info;
    });
  } finally {
    db.run('DELETE FROM sessions WHERE id = ?', staged.id);
  }
}
