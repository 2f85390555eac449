import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { project } from '../../support/project.ts';
import { slash } from '../../support/slash.ts';

export const LINES = Array.from({ length: 30 }, (_, index) => `line ${index}\n`).join('');

/** Every path under a folder, with its kind, mode and bytes. */
export function treeOf(dir, prefix = '') {
  return Object.fromEntries(
    fs.readdirSync(dir).flatMap((name) => {
      const file = path.join(dir, name);
      const stats = fs.lstatSync(file);
      const mode = (stats.mode & 0o7777).toString(8);
      if (stats.isSymbolicLink()) return [[prefix + name, `link ${fs.readlinkSync(file)}`]];
      if (stats.isDirectory())
        return [[prefix + name, `folder ${mode}`], ...Object.entries(treeOf(file, `${prefix}${name}/`))];
      return [
        [prefix + name, stats.isFile() && stats.size < 1e7 ? `${mode} ${fs.readFileSync(file, 'latin1')}` : stats.size],
      ];
    }),
  );
}

/** A project with a conversation open in auto mode. */
export async function rig({ options = {}, ...layout } = {}) {
  const p = await project(layout);
  const cairn = p.open({ mode: 'auto', ...options });
  const storeFile = path.join(p.env.CAIRN_HOME, 'checkpoints.db');
  const r = {
    ...p,
    cairn,
    storeFile,
    session: cairn.start(),
    tree: () => treeOf(p.dir),
    say: (script, more) => p.talk(r.session, script, more),
    /** Runs a slash command, following it to another conversation. `asked` is what it wanted confirmed. */
    async slash(line, context = {}) {
      const asked = [];
      const answer = async (question) => {
        asked.push(question);
        return { choice: 'yes' };
      };
      const result = await slash(r.session, line, { answer, ...context });
      if (result.session) {
        await r.session.close();
        r.session = result.session;
      }
      return { ...result, asked };
    },
    sql(text) {
      const db = new Sqlite(storeFile);
      const statement = db.prepare(text);
      const result = statement.reader ? statement.pluck().all() : statement.run();
      db.close();
      return result;
    },
  };
  return r;
}
