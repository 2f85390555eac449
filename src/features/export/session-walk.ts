import type { Database } from '../../store/database.ts';
import { INFO_COLUMNS, type SessionInfo } from '../../store/session-info.ts';

const PAGE = 200;

/** The listed sessions of one project or of all, oldest first. Only a page is held at a time, and no lock between pages. */
export function* walkSessions(db: Database, project: string | undefined): Generator<SessionInfo> {
  for (let after: number | undefined = 0; after !== undefined; ) {
    const page: Array<SessionInfo & { place: number }> = db.all(
      `SELECT rowid AS place, ${INFO_COLUMNS} FROM sessions
       WHERE rowid > @after AND NOT hidden AND (@project IS NULL OR project = @project) ORDER BY rowid LIMIT ${PAGE}`,
      { after, project: project ?? null },
    );
    yield* page;
    after = page.at(-1)?.place;
  }
}

/** The lessons that any session is bound to, whether or not they still exist. */
export function boundLessons(db: Database): string[] {
  const sql = 'SELECT DISTINCT lesson_id AS id FROM sessions WHERE lesson_id IS NOT NULL';
  return db.all<{ id: string }>(sql).map(({ id }) => id);
}
