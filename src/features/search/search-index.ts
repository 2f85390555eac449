import type { Database } from '../../store/database.ts';
import { INFO_COLUMNS, type SessionInfo } from '../../store/session-info.ts';
import type { SessionFilter } from '../../store/sessions.ts';
import { selectEntries } from '../../store/stored-session.ts';
import { PLACES, passagesOf } from './passages.ts';
import { type Hit, numberOf, rank } from './ranking.ts';
import { excerpter, indexable, type Term, termsOf } from './terms.ts';

export interface Found {
  info: SessionInfo;
  /** The passage that matches best, whole. */
  passage: string;
}

interface Progress {
  number: number;
  id: string;
  title: string;
  nextSeq: number;
  passages: number;
}

const ENTRIES_AT_ONCE = 200;
/** The write lock is given up this often, so that other processes can save. */
const SLICE_MS = 100;
const SNIPPET_LENGTH = 110;

/** Selects the sessions that a search may find, given `@project`. */
export const IN_SCOPE = 'NOT hidden AND (@project IS NULL OR project = @project)';

/** The keyword index of every session. Saving a message only marks its session, and `catchUp` does the work. */
export class SearchIndex {
  private readonly db: Database;

  constructor(db: Database) {
    this.db = db;
  }

  /** Never throws: with a full disk or a read-only file, what is indexed already can still be searched. */
  catchUp(budgetMs: number = Number.POSITIVE_INFINITY): void {
    const deadline = performance.now() + budgetMs;
    try {
      while (performance.now() < deadline && this.nextStale()) {
        const pause = Math.min(deadline, performance.now() + SLICE_MS);
        this.db.transaction(() => {
          for (let next = this.nextStale(); next; next = performance.now() < pause ? this.nextStale() : undefined)
            this.advance(next);
        });
      }
    } catch {
      // The sessions stay marked, for the next try.
    }
  }

  /** Sessions of every project, best first. Unless `everyTerm`, one term is enough. */
  match(terms: Term[], everyTerm: boolean = true): Hit[] {
    if (terms.length === 0) return [];
    this.catchUp();
    const sessionCount = this.db.get<{ last: number }>('SELECT max(number) AS last FROM indexed')?.last ?? 1;
    const lists = terms.map(({ expression }) => this.passagesWith(expression));
    const inARow = `"${terms.flatMap(({ tokens }) => tokens).join(' ')}"`;
    return rank({ terms: lists, phrase: terms.length > 1 ? this.passagesWith(inARow) : [], sessionCount }, everyTerm);
  }

  /** The hits that are in scope, or in the project `alsoIn`, in their order. */
  within(hits: Hit[], { project, limit = -1, offset = 0 }: SessionFilter, alsoIn?: string): Hit[] {
    const places = this.db.all<{ key: number }>(
      `SELECT key FROM json_each(@numbers) CROSS JOIN indexed ON number = value
       CROSS JOIN sessions ON sessions.id = session_id
       WHERE (${IN_SCOPE}) OR (NOT hidden AND project = @alsoIn) LIMIT @limit OFFSET @offset`,
      { numbers: JSON.stringify(hits.map(({ number }) => number)), project, alsoIn, limit, offset },
    );
    return places.flatMap(({ key }) => hits[key] ?? []);
  }

  describe(hits: Hit[], terms: Term[]): Found[] {
    const excerpt = excerpter(terms, SNIPPET_LENGTH);
    return hits.flatMap(({ passage: id }) => {
      const row = this.db.get<SessionInfo & { text: string }>(
        `SELECT ${INFO_COLUMNS}, text FROM indexed JOIN sessions ON sessions.id = session_id, passages
         WHERE number = ? AND passages.id = ?`,
        numberOf(id),
        id,
      );
      if (!row) return [];
      const { text, ...info } = row;
      const passage = this.db.asStored(text);
      // The title is shown beside the snippet, and most titles are their session's first words.
      const snippet = excerpt(passage.startsWith(info.title) ? passage.slice(info.title.length) : passage);
      return { info: { ...info, snippet }, passage };
    });
  }

  private passagesWith(expression: string): number[] {
    // FTS5 walks its lists in rowid order. Asking for that order costs a subquery, and a quarter more time.
    const sql = 'SELECT json_group_array(rowid) AS ids FROM words WHERE words MATCH ?';
    return JSON.parse(this.db.get<{ ids: string }>(sql, expression)?.ids ?? '[]');
  }

  private nextStale(): Progress | undefined {
    return this.db.get(
      `SELECT number, id, title, next_seq AS nextSeq, passages FROM indexed CROSS JOIN sessions ON id = session_id
       WHERE stale ORDER BY number LIMIT 1`,
    );
  }

  private advance({ number, id, title, nextSeq, passages }: Progress): void {
    const first = number * PLACES;
    const filed = this.db.get<{ text: string }>('SELECT text FROM passages WHERE id = ?', first);
    if (filed?.text !== this.db.asStored(title)) {
      if (filed) this.db.run('DELETE FROM passages WHERE id = ?', first);
      this.file(first, this.db.asStored(title));
    }
    const clause = 'session_id = ? AND seq >= ? ORDER BY seq LIMIT ?';
    const stored = selectEntries(this.db, clause, id, nextSeq, ENTRIES_AT_ONCE);
    const entries = stored.map(({ entry }) => entry);
    const texts = passagesOf(entries, this.db.asStored).slice(0, PLACES - 1 - passages);
    for (const [at, text] of texts.entries()) this.file(first + passages + 1 + at, text);
    this.db.run(
      'UPDATE indexed SET stale = ?, next_seq = ?, passages = ? WHERE number = ?',
      Number(stored.length === ENTRIES_AT_ONCE),
      (stored.at(-1)?.seq ?? nextSeq - 1) + 1,
      passages + texts.length,
      number,
    );
  }

  private file(id: number, text: string): void {
    this.db.run('INSERT INTO passages VALUES (?, ?)', id, text);
    this.db.run('INSERT INTO words (rowid, text) VALUES (?, ?)', BigInt(id), indexable(text));
  }

  /** The sessions whose title or conversation holds every word, best first. The last word may be unfinished. */
  search(text: string, filter: SessionFilter): SessionInfo[] {
    const terms = termsOf(text);
    return this.describe(this.within(this.match(terms), filter), terms).map(({ info }) => info);
  }
}
