import type { Database } from './database.ts';

const MAX_PROMPTS = 1000;

export interface SavedRule {
  rule: string;
  effect: 'allow' | 'deny';
}

/** The rules that "Always" and `/permissions` saved for one project. */
export class SavedRules {
  private readonly db: Database;
  private readonly project: string;

  constructor(db: Database, project: string) {
    this.db = db;
    this.project = project;
  }

  list(): SavedRule[] {
    return this.db.all('SELECT rule, effect FROM rules WHERE project = ? ORDER BY rowid', this.project);
  }

  add({ rule, effect }: SavedRule): void {
    this.db.run('REPLACE INTO rules VALUES (?, ?, ?)', this.project, rule, effect);
  }

  remove(rule: string): boolean {
    return this.db.run('DELETE FROM rules WHERE project = ? AND rule = ?', this.project, rule).changes > 0;
  }
}

/** What the user has sent from the composer in one project. */
export class PromptHistory {
  private readonly db: Database;
  private readonly project: string;

  constructor(db: Database, project: string) {
    this.db = db;
    this.project = project;
  }

  /** Newest first, each once. */
  list(): string[] {
    const sql = 'SELECT text FROM prompts WHERE project = ? ORDER BY id DESC';
    return this.db.all<{ text: string }>(sql, this.project).map(({ text }) => text);
  }

  /** Never throws: losing a line of history must not stop the prompt from being sent. */
  add(text: string): void {
    const values = { project: this.project, text };
    try {
      this.db.transaction(() => {
        this.db.run('DELETE FROM prompts WHERE project = @project AND text = @text', values);
        this.db.run('INSERT INTO prompts (project, text) VALUES (@project, @text)', values);
        this.db.run(
          `DELETE FROM prompts WHERE id IN
             (SELECT id FROM prompts WHERE project = @project ORDER BY id DESC LIMIT -1 OFFSET ${MAX_PROMPTS})`,
          values,
        );
      });
    } catch {
      // The session reports the same trouble when it saves the prompt.
    }
  }
}
