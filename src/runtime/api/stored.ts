import type { ZodType } from 'zod';
import type { Entry } from '../../protocol/messages.ts';
import type { SessionInfo } from '../../store/session-info.ts';
import type { SessionFilter } from '../../store/sessions.ts';
import type { SessionChange, StoredEntry } from '../../store/stored-session.ts';

export type { SessionFilter, SessionInfo, StoredEntry };

/** The saved sessions of every project. */
export interface SavedSessions {
  /** Newest first. */
  list(filter: SessionFilter): SessionInfo[];
  /** Throws unless exactly one session has such an id. */
  find(idOrPrefix: string): SessionInfo;
  entries(id: string): StoredEntry[];
  /** The last entries that a transcript is drawn from, oldest first. */
  tail(id: string, limit: number): Entry[];
  /** A value that a session keeps, read without taking the session from its owner. */
  value<Value>(id: string, key: string, schema: ZodType<Value>): Value | undefined;
  /** The session that an editor's thread has moved on to, by `/new` or `/fork`; else the same id. */
  successorOf(id: string): string;
  setSuccessor(id: string, next: string): void;
  /** Whether a Cairn has it open. */
  inUse(id: string): boolean;
  /** Returns the title as it was saved. */
  rename(id: string, title: string): string;
}

/** A live session's append-only history. */
export interface SessionHistory {
  readonly info: Readonly<SessionInfo>;
  /** False until the first message, and for a session started with `save: false`. */
  readonly saved: boolean;
  /** The `seq` that the next entry will get. */
  readonly end: number;
  /** The entries from `seq` on. */
  since(seq: number): StoredEntry[];
  /** Up to `limit` entries just before `seq`, or before the end; oldest first. */
  before(seq: number | undefined, limit: number): StoredEntry[];
  last<Role extends Entry['role']>(role: Role): StoredEntry<Extract<Entry, { role: Role }>> | undefined;
  update(change: SessionChange): void;
  /** A small piece of JSON kept beside the history. One that no longer fits `schema` is absent. */
  get<Value>(key: string, schema: ZodType<Value>): Value | undefined;
  /** An undefined value removes the key. */
  set(key: string, value: unknown): void;
}
