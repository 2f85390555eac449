import { CairnError, messageOf } from '../../protocol/errors.ts';
import type { Database } from '../../store/database.ts';
import { PLACES } from './passages.ts';
import { type Hit, numberOf } from './ranking.ts';
import { IN_SCOPE } from './search-index.ts';

export interface Passage {
  id: number;
  text: string;
}

/** So many passages are picked by their sketches, and then compared in full. */
const CANDIDATES = 1000;
const MAX_SESSIONS = 20;
/**
 * Something is always nearest, so what is far, or far behind the best, is left out. In cosine distance, chosen for
 * all-MiniLM-L6-v2 on the data of `npm run bench -- meaning`. A model that puts all texts close together passes both.
 */
const MAX_DISTANCE = 0.75;
const MAX_BEHIND = 0.15;

const WAITING = `FROM sessions CROSS JOIN indexed ON session_id = sessions.id
  WHERE ${IN_SCOPE} AND passages > iif(model IS @model, embedded, 0)`;

const loaded = new WeakSet<Database>();

/** One bit a dimension, its sign: 32 times less to scan. Whole 64-bit words are compared fastest. */
function sketchOf(vector: number[]): Buffer {
  const bits = Buffer.alloc(Math.ceil(vector.length / 64) * 8);
  for (const [at, value] of vector.entries()) if (value > 0) bits[at >> 3] = (bits[at >> 3] ?? 0) | (1 << (at & 7));
  return bits;
}

/** One byte a dimension. Cosine distance ignores the scale. */
function bytesOf(vector: number[]): Buffer {
  const scale = 127 / (Math.max(...vector.map(Math.abs)) || 1);
  return Buffer.from(Int8Array.from(vector, (value) => Math.round(value * scale)).buffer);
}

/**
 * The vectors that one model has made of the passages. They are in plain tables, so that a session can be
 * deleted by a process that has not loaded sqlite-vec.
 */
export class VectorIndex {
  private readonly db: Database;
  private readonly model: string;

  constructor(db: Database, model: string) {
    this.db = db;
    this.model = model;
  }

  /** The next passages of a project to embed, the newest session's first. */
  waiting(project: string, limit: number): Passage[] {
    const sessions = this.db.all<{ after: number; last: number }>(
      `SELECT number * ${PLACES} + iif(model IS @model, embedded, 0) AS after, number * ${PLACES} + passages AS last
       ${WAITING} ORDER BY updated_at DESC LIMIT @limit`,
      { project, model: this.model, limit },
    );
    const sql = 'SELECT id, text FROM passages WHERE id > ? AND id <= ? ORDER BY id LIMIT ?';
    return sessions.flatMap(({ after, last }) => this.db.all<Passage>(sql, after, last, limit)).slice(0, limit);
  }

  sessionsWaiting(project: string | undefined): number {
    const sql = `SELECT count(*) AS count ${WAITING}`;
    return this.db.get<{ count: number }>(sql, { project, model: this.model })?.count ?? 0;
  }

  /** A model that has changed behind its name makes vectors of another size, and the old ones are made again. */
  expect(dimensions: number): void {
    const differs = 'model = ? AND dimensions != ?';
    if (this.db.get(`SELECT 1 FROM indexed WHERE ${differs}`, this.model, dimensions))
      this.db.run(`UPDATE indexed SET model = NULL WHERE ${differs}`, this.model, dimensions);
  }

  /** Takes passages in the order of `waiting`. One that was deleted or embedded meanwhile is passed over. */
  save(passages: Passage[], vectors: number[][]): void {
    this.db.transaction(() => {
      this.expect(vectors[0]?.length ?? 0);
      for (const [at, { id }] of passages.entries()) {
        const vector = vectors[at] ?? [];
        const { changes } = this.db.run(
          `UPDATE indexed SET model = @model, dimensions = @dimensions, embedded = @place
           WHERE number = @number AND iif(model IS @model, embedded, 0) = @place - 1`,
          { model: this.model, dimensions: vector.length, number: numberOf(id), place: id % PLACES },
        );
        if (changes === 0) continue;
        this.db.run('REPLACE INTO sketches VALUES (?, ?)', id, sketchOf(vector));
        this.db.run('REPLACE INTO vectors VALUES (?, ?)', id, bytesOf(vector));
      }
    });
  }

  /** The sessions in scope that come nearest in meaning, best first. */
  async nearest(vector: number[], project: string | undefined): Promise<Hit[]> {
    await this.load();
    const rows = this.db.all<{ id: number; distance: number | null }>(
      `SELECT id, vec_distance_cosine(vec_int8(bytes), vec_int8(@bytes)) AS distance FROM vectors WHERE id IN (
         SELECT sketches.id FROM indexed CROSS JOIN sessions ON sessions.id = session_id
         CROSS JOIN sketches ON sketches.id BETWEEN number * ${PLACES} AND number * ${PLACES} + embedded
         WHERE ${IN_SCOPE} AND model = @model AND dimensions = @dimensions
         ORDER BY vec_distance_hamming(vec_bit(bits), vec_bit(@bits)) LIMIT ${CANDIDATES})
       ORDER BY distance NULLS LAST, id DESC`,
      { project, model: this.model, dimensions: vector.length, bits: sketchOf(vector), bytes: bytesOf(vector) },
    );
    const farthest = Math.min(MAX_DISTANCE, (rows[0]?.distance ?? 0) + MAX_BEHIND);
    const hits = new Map<number, Hit>();
    for (const { id, distance } of rows) {
      if (distance === null || distance > farthest || hits.size === MAX_SESSIONS) break;
      if (!hits.has(numberOf(id))) hits.set(numberOf(id), { number: numberOf(id), passage: id });
    }
    return [...hits.values()];
  }

  private async load(): Promise<void> {
    if (loaded.has(this.db)) return;
    try {
      (await import('sqlite-vec')).load(this.db.sqlite);
      loaded.add(this.db);
    } catch (error) {
      throw new CairnError(`sqlite-vec does not load here (${messageOf(error)}). Install Cairn again.`);
    }
  }
}
