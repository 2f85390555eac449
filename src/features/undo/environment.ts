import type { AgentEvent } from '../../protocol/events.ts';
import type { Database } from '../../store/database.ts';
import type { StoredSession } from '../../store/stored-session.ts';
import type { Limits } from './store/version.ts';

/** What one conversation's checkpoints need from the app. */
export interface UndoEnvironment {
  root: string;
  /** The other folders that count as inside the workspace. */
  extraDirs: readonly string[];
  /** The top of the git work tree, or else `root`. */
  worktree: string;
  session: Pick<StoredSession, 'id' | 'info'>;
  /** The main database, for the lock and the sessions' lineage. */
  sessionsDb: Database;
  /** Absent for a session that is not saved. */
  storeFile?: string;
  /** Where an undo puts the bytes that it must not destroy. */
  asideFolder: string;
  /** Cairn's own files and folders, which are never part of a workspace. */
  own: ReadonlySet<string>;
  env: NodeJS.ProcessEnv;
  limits(): Limits;
  resolve(path: string): string;
  canRead(path: string): boolean;
  /** Hides keys, which must be done before text is cut short. */
  mask(text: string): string;
  emit(event: AgentEvent): void;
}

/** The steps of one turn. The first one that is recorded sets `number`. */
export interface TurnMark {
  title: string;
  number?: number;
  /** Files that it changed with no checkpoint, by name. */
  unrecorded: Set<string>;
  /** Its first call whose effects, if it had any, no checkpoint holds. */
  unseen?: string;
  /** What its calls may have changed beyond the files that are compared, in words. */
  reach: Set<string>;
}
