import { stripVTControlCharacters } from 'node:util';
import { CairnError } from '../../protocol/errors.ts';
import type { Database } from '../../store/database.ts';

export const MEMORY_SCOPES = ['project', 'global'] as const;
export type MemoryScope = (typeof MEMORY_SCOPES)[number];

export interface Fact {
  id: number;
  scope: MemoryScope;
  /** Local time, to the minute. */
  noted: string;
  text: string;
}

export type NewFact = Pick<Fact, 'text'> & Partial<Pick<Fact, 'noted'>>;

const MAX_FACTS = 200;
const MAX_INDEX_BYTES = 25_000;
const MAX_FACT_LENGTH = 1000;
const MAX_TOPICS = 100;
const MAX_NOTES_BYTES = 40_000;

export function lineOf({ noted, text }: Pick<Fact, 'noted' | 'text'>): string {
  return `- [${noted}] ${text}`;
}

/** Facts are the same if they differ only in case, spacing, a full stop or the topic that they point to. */
function essence(text: string): string {
  return text
    .normalize()
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/ \(topic: \S+\)$/, '')
    .replace(/[.。 ]+$/, '')
    .trim();
}

/** A topic's name is also its file's name, in an export. */
export function topicName(given: string): string {
  const words = given
    .normalize()
    .toLowerCase()
    .replace(/\.md$/, '')
    .match(/[\p{L}\p{N}\p{M}_]+/gu);
  const name = [...(words?.join('-') ?? '')].slice(0, 60).join('');
  if (!name) throw new CairnError(`"${given}" cannot name a topic. Use letters and digits.`);
  return name === 'memory' ? 'memory-notes' : name;
}

/** What is remembered for one project, and for all of them. */
export class Memory {
  private readonly db: Database;
  private readonly owners: Record<MemoryScope, string>;

  constructor(db: Database, project: string) {
    this.db = db;
    this.owners = { project, global: '' };
  }

  /** Changes whenever a fact comes or goes, in any process. */
  stamp(): string {
    const sql = "SELECT count(*) || ' ' || total(id) AS stamp FROM facts WHERE owner IN (@project, @global)";
    return this.db.get<{ stamp: string }>(sql, this.owners)?.stamp ?? '';
  }

  /** Oldest first. */
  facts(scope: MemoryScope): Fact[] {
    const sql = 'SELECT id, ? AS scope, noted, text FROM facts WHERE owner = ? ORDER BY id';
    return this.db.all<Fact>(sql, scope, this.owners[scope]);
  }

  /** False for a duplicate. Throws, having dropped nothing, when the index is full. */
  add(scope: MemoryScope, { text: given, noted }: NewFact): boolean {
    const text = this.db
      .asStored(stripVTControlCharacters(given))
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim()
      .toWellFormed();
    if (!text) throw new CairnError('The fact is empty. Say what to remember.');
    if (text.length > MAX_FACT_LENGTH)
      throw new CairnError(`A fact holds at most ${MAX_FACT_LENGTH} characters. Put the detail in a topic's notes.`);
    return this.db.transaction(() => {
      const facts = this.facts(scope);
      if (facts.some((fact) => essence(fact.text) === essence(text))) return false;
      const sql =
        "INSERT INTO facts (owner, noted, text) VALUES (?, coalesce(?, strftime('%F %R', 'now', 'localtime')), ?)";
      this.db.run(sql, this.owners[scope], noted, text);
      const bytes = Buffer.byteLength(this.facts(scope).map(lineOf).join('\n'));
      if (facts.length < MAX_FACTS && bytes <= MAX_INDEX_BYTES) return true;
      const limit = facts.length < MAX_FACTS ? `${MAX_INDEX_BYTES / 1000} KB` : `${MAX_FACTS} lines`;
      throw new CairnError(
        `The ${scope} memory is full (${limit}), so nothing was saved. Remove or merge some facts first.`,
      );
    });
  }

  /** The facts that hold the text; those that are the text, if any is. */
  matching(text: string, scopes: readonly MemoryScope[]): Fact[] {
    const wanted = essence(text.replace(/^\s*(- )?\[[\d :-]+\] /, ''));
    const holding = scopes
      .flatMap((scope) => this.facts(scope))
      .filter((fact) => wanted && essence(fact.text).includes(wanted));
    const exact = holding.filter((fact) => essence(fact.text) === wanted);
    return exact.length ? exact : holding;
  }

  remove({ id }: Fact): void {
    this.db.run('DELETE FROM facts WHERE id = ?', id);
  }

  topics(scope: MemoryScope): string[] {
    const sql = 'SELECT name FROM topics WHERE owner = ? ORDER BY name';
    return this.db.all<{ name: string }>(sql, this.owners[scope]).map(({ name }) => name);
  }

  notes(scope: MemoryScope, topic: string): string | undefined {
    const sql = 'SELECT notes FROM topics WHERE owner = ? AND name = ?';
    return this.db.get<{ notes: string }>(sql, this.owners[scope], topicName(topic))?.notes;
  }

  /** Appends, unless one of the two texts holds the other. False when that adds nothing. */
  addNotes(scope: MemoryScope, topic: string, given: string): boolean {
    const added = this.db.asStored(stripVTControlCharacters(given)).trim().toWellFormed();
    return this.db.transaction(() => {
      const old = this.notes(scope, topic) ?? '';
      if (!added || `\n${old}\n`.includes(`\n${added}\n`)) return false;
      const notes = added.includes(old) ? added : `${old}\n\n${added}`;
      if (Buffer.byteLength(notes) > MAX_NOTES_BYTES)
        throw new CairnError(`A topic holds at most ${MAX_NOTES_BYTES / 1000} KB, so nothing was saved. Split it.`);
      if (!old && this.topics(scope).length >= MAX_TOPICS)
        throw new CairnError(`The ${scope} memory is full (${MAX_TOPICS} topics), so nothing was saved. Merge some.`);
      this.db.run(
        'REPLACE INTO topics VALUES (?, ?, ?)',
        this.owners[scope],
        topicName(this.db.asStored(topic)),
        notes,
      );
      return true;
    });
  }

  removeTopic(scope: MemoryScope, topic: string): void {
    this.db.run('DELETE FROM topics WHERE owner = ? AND name = ?', this.owners[scope], topicName(topic));
  }

  clear(scope: MemoryScope): void {
    this.atOnce(() => {
      this.db.run('DELETE FROM facts WHERE owner = ?', this.owners[scope]);
      this.db.run('DELETE FROM topics WHERE owner = ?', this.owners[scope]);
    });
  }

  /** All of the changes that `work` makes, or none. */
  atOnce<Result>(work: () => Result): Result {
    return this.db.transaction(work);
  }
}
