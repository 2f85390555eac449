import type { Database } from '../../store/database.ts';
import { INFO_COLUMNS, type SessionInfo } from '../../store/session-info.ts';
import type { SessionFilter } from '../../store/sessions.ts';
import { selectEntries } from '../../store/stored-session.ts';
import { PLACES, passagesOf } from './passages.ts';
import { type Hit, type Match, numberOf, rank } from './ranking.ts';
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

/** Of two lists in rising order. */
function union(one: number[], other: number[]): number[] {
  if (other.length === 0) return one;
  const both: number[] = [];
  let at = 0;
  for (const id of one) {
    for (let next = other[at]; next !== undefined && next <= id; next = other[++at]) if (next < id) both.push(next);
    both.push(id);
  }
  return both.concat(other.slice(at));
}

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
      while (performance.now() < deadline && this.db.get('SELECT 1 FROM unstemmed LIMIT 1'))
        this.db.transaction(() => this.stemOldPassages());
    } catch {
      // The sessions stay marked, for the next try.
    }
  }

  /** Sessions of every project, best first. One term is enough. */
  match(terms: Term[]): Match[] {
    if (terms.length === 0) return [];
    this.catchUp();
    const sessionCount = this.db.get<{ last: number }>('SELECT max(number) AS last FROM indexed')?.last ?? 1;
    const exact = terms.map(({ expression }) => this.passagesWith(expression));
    const lists = terms.map(({ forms }, at) => union(exact[at] ?? [], forms ? this.passagesWith(forms, 'stems') : []));
    const inARow = `"${terms.flatMap(({ tokens }) => tokens).join(' ')}"`;
    const asTyped = exact.filter((list, at) => list.length !== lists[at]?.length);
    const extras = [terms.length > 1 ? this.passagesWith(inARow) : [], ...asTyped];
    return rank({ terms: lists, extras, sessionCount });
  }

  /** The sessions in scope that hold every term or, when there is none, those that hold any. */
  bestWithin(hits: Match[], filter: SessionFilter): { hits: Hit[]; partial: boolean } {
    const whole = hits.filter(({ everyTerm }) => everyTerm);
    const page = this.within(whole, filter);
    if (page.length > 0 || (filter.offset && this.within(whole, { ...filter, offset: 0, limit: 1 }).length > 0))
      return { hits: page, partial: false };
    const some = this.within(hits, filter);
    return { hits: some, partial: some.length > 0 };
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

  private passagesWith(expression: string, table: 'words' | 'stems' = 'words'): number[] {
    // FTS5 walks its lists in rowid order. Asking for that order costs a subquery, and a quarter more time.
    const sql = `SELECT json_group_array(rowid) AS ids FROM ${table} WHERE ${table} MATCH ?`;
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
    const words = indexable(text);
    for (const table of ['words', 'stems'])
      this.db.run(`INSERT INTO ${table} (rowid, text) VALUES (?, ?)`, BigInt(id), words);
  }

  /** Some of those that were indexed before there were stems. */
  private stemOldPassages(): void {
    const sql = 'SELECT id, text FROM unstemmed JOIN passages USING (id) ORDER BY id LIMIT ?';
    for (const { id, text } of this.db.all<{ id: number; text: string }>(sql, ENTRIES_AT_ONCE)) {
      this.db.run('INSERT INTO stems (rowid, text) VALUES (?, ?)', BigInt(id), indexable(text));
      this.db.run('DELETE FROM unstemmed WHERE id = ?', id);
    }
  }

  /** The sessions whose title or conversation holds every word, or else any, best first. The last word may be unfinished. */
  search(text: string, filter: SessionFilter): SessionInfo[] {
    const terms = termsOf(text);
    return this.describe(this.bestWithin(this.match(terms), filter).hits, terms).map(({ info }) => info);
  }
}
