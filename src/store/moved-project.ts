import fs from 'node:fs';
import { CairnError } from '../protocol/errors.ts';
import type { Database } from './database.ts';
import type { KeyValueStore } from './key-value-store.ts';
import { quickQuestionsOf } from './quick-questions.ts';

/** Each table that files its rows under a project, with the column that does. */
const FILED = { sessions: 'project', prompts: 'project', rules: 'project', facts: 'owner', topics: 'owner' };

/** Files under `to` the sessions, memory, saved rules and costs of `from`. Returns how many sessions there were. */
function refileProject(db: Database, from: string, to: string): number {
  return db.transaction(() => {
    const names = { from, to, asked: quickQuestionsOf(from) };
    const count = db.get<{ count: number }>(
      'SELECT count(*) AS count FROM sessions WHERE project = ? AND NOT hidden',
      from,
    );
    db.run(
      `UPDATE sessions SET cwd = @to || substr(cwd, length(@from) + 1)
       WHERE project IN (@from, @asked) AND instr(cwd || '/', @from || '/') = 1`,
      names,
    );
    db.run('UPDATE sessions SET project = ? WHERE project = ?', quickQuestionsOf(to), names.asked);
    for (const [table, column] of Object.entries(FILED))
      db.run(`UPDATE OR IGNORE ${table} SET ${column} = ? WHERE ${column} = ?`, to, from);
    // What both have: a topic's notes are joined, and a denial beats an allowance.
    db.run(
      `UPDATE topics SET notes = old.notes || char(10, 10) || topics.notes FROM topics AS old
       WHERE topics.owner = @to AND old.owner = @from AND old.name = topics.name`,
      names,
    );
    db.run('DELETE FROM topics WHERE owner = ?', from);
    db.run("UPDATE OR REPLACE rules SET project = ? WHERE project = ? AND effect = 'deny'", to, from);
    db.run('DELETE FROM rules WHERE project = ?', from);
    db.run(
      `INSERT INTO usage SELECT @to, day, model, input, output, cached, cost FROM usage WHERE project = @from
       ON CONFLICT DO UPDATE SET input = input + excluded.input, output = output + excluded.output,
         cached = cached + excluded.cached, cost = coalesce(cost + excluded.cost, cost, excluded.cost)`,
      names,
    );
    db.run('DELETE FROM usage WHERE project = ?', from);
    return count?.count ?? 0;
  });
}

/**
 * Has what is filed under a folder follow it when it is renamed, and returns the name that it had. A folder is known by
 * its inode and its time of birth, since an inode alone is soon given to another. Never throws.
 */
export function followRename(db: Database, keyValues: KeyValueStore, project: string): string | undefined {
  try {
    const { ino, birthtimeNs } = fs.statSync(project, { bigint: true });
    const key = `folder:${ino}:${birthtimeNs}`;
    const known = keyValues.get(key);
    if (birthtimeNs === 0n || known === project) return undefined;
    // With a new folder under the old name, such as a fresh clone, the history may be meant for either.
    const moved = known !== undefined && !fs.existsSync(known) && refileProject(db, known, project) > 0;
    keyValues.set(key, project);
    return moved ? known : undefined;
  } catch {
    // It is tried again at the next start.
    return undefined;
  }
}

/** The projects with sessions whose folders are gone, the most recently used first. */
export function lostProjects(db: Database): string[] {
  const sql = 'SELECT project FROM sessions WHERE NOT hidden GROUP BY project ORDER BY max(updated_at) DESC';
  return db
    .all<{ project: string }>(sql)
    .map(({ project }) => project)
    .filter((project) => !project.endsWith(quickQuestionsOf('')) && !fs.existsSync(project));
}

/** As `refileProject`, for a folder that the user names. */
export function adoptProject(db: Database, from: string, to: string): number {
  if (from === to) throw new CairnError(`${from} is this project. Name the folder that it was in before.`);
  if (!db.get('SELECT 1 FROM sessions WHERE project = @from UNION SELECT 1 FROM facts WHERE owner = @from', { from }))
    throw new CairnError(`Nothing is filed under ${from}. "cairn sessions list --all --json" shows each project.`);
  return refileProject(db, from, to);
}
