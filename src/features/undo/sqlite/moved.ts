import { statsOf } from '../../../platform/fs/entries.ts';
import type { Life } from '../restore/lives.ts';
import type { Present } from '../restore/present.ts';
import type { Rename } from '../restore/routes.ts';
import { gapOf, same } from '../store/version.ts';
import { holdersOf } from './holders.ts';
import { isDatabaseNow, membersOf } from './members.ts';
import type { LeftDatabase } from './plan.ts';

/** A database of which there is no whole copy, but which can be given its old name again. */
export interface MovedDatabase {
  path: string;
  /** Every name that one of its files has had. */
  names: string[];
  renames: Rename[];
  /** Present when its data has changed too. */
  left?: LeftDatabase;
}

export async function movedDatabases(lives: readonly Life[], present: Present): Promise<MovedDatabase[]> {
  const opaque = lives.filter(({ changes }) => changes.some(gapOf));
  const touched = new Set(opaque.flatMap(({ path, origin }) => [origin, path]));
  const found: MovedDatabase[] = [];
  for (const { origin, path, changes } of lives) {
    if (!path || path === origin || !changes[0]?.before) continue;
    const [here, there] = [membersOf(path), membersOf(origin)];
    if (![...here, ...there].some((name) => touched.has(name))) continue;
    if (!isDatabaseNow(path) || there.some(statsOf) || (await holdersOf(path))?.length !== 0) continue;
    const names = [origin, ...changes.map((change) => change.path), path].flatMap(membersOf);
    const members = lives.filter((life) => life.changes.some((change) => names.includes(change.path)));
    // Another file has used one of its names.
    if (members.some((life) => life.changes[0]?.before && !there.includes(life.origin))) continue;
    const renames: Rename[] = [];
    for (const [at, from] of here.entries()) {
      const now = await present.at(from);
      if (now) renames.push({ from, to: there[at] ?? origin, now, target: now });
    }
    const history = members.flatMap((life) => life.changes);
    const edited = history.some(({ intact, before, after }) => !intact && !same(before, after));
    const why = history.map(gapOf).find(Boolean)?.why;
    found.push({ path, names, renames, left: edited ? { path: origin, reason: 'no-copy', why } : undefined });
  }
  return found;
}
