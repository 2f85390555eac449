import type { Database } from './database.ts';

/** Small things that Cairn has found out: which projects are trusted, what a provider rejects. */
export class KeyValueStore {
  private readonly db: Database;
  private readonly unsaved = new Map<string, string>();

  constructor(db: Database) {
    this.db = db;
  }

  get(key: string): string | undefined {
    return this.unsaved.get(key) ?? this.db.get<{ value: string }>('SELECT value FROM known WHERE key = ?', key)?.value;
  }

  /** What cannot be saved still holds for this run. */
  set(key: string, value: string): void {
    try {
      this.db.run('REPLACE INTO known VALUES (?, ?)', key, value);
      this.unsaved.delete(key);
    } catch {
      this.unsaved.set(key, value);
    }
  }
}
