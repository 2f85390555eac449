import type { Database } from '../../../store/database.ts';
import { INFO_COLUMNS } from '../../../store/session-info.ts';
import type { Lineage } from './log.ts';

/** What checkpoints need to know of the sessions in the main database. */
export interface SavedSessions {
  lineageOf(id: string): Lineage | undefined;
  isSaved(id: string): boolean;
  forksOf(id: string): string[];
}

/** For a private store, whose one session has no parent and cannot be deleted. */
export const UNSAVED: SavedSessions = { lineageOf: () => undefined, isSaved: () => true, forksOf: () => [] };

export function savedSessions(db: Database): SavedSessions {
  const lineageOf = (id: string): Lineage | undefined =>
    db.get<Lineage>(`SELECT ${INFO_COLUMNS} FROM sessions WHERE id = ?`, id);
  return {
    lineageOf,
    isSaved: (id) => lineageOf(id) !== undefined,
    forksOf: (id) => db.all<{ id: string }>('SELECT id FROM sessions WHERE parent_id = ?', id).map((fork) => fork.id),
  };
}
