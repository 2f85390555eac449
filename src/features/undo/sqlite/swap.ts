import fs from 'node:fs';
import { statsOf } from '../../../platform/fs/entries.ts';
import { checkUnchanged, writeVersion } from '../restore/write-version.ts';
import { type Blobs, digest } from '../store/blobs.ts';
import { type Change, hashOf, same, type Version } from '../store/version.ts';
import { holdersOf } from './holders.ts';

/** Where a database is while its side files are replaced. */
const asideOf = (database: string): string => `${database}.cairn-undo`;

function put(change: Change, blobs: Blobs): void {
  if (change.after) writeVersion(change, blobs);
  else fs.rmSync(change.path, { force: true });
}

/**
 * Several files cannot be replaced at once, so the database leaves its name first and returns to it last: however
 * this ends, no program finds it beside a side file of another moment. `members` begins with the database.
 */
export async function swapDatabase(members: readonly Change[], blobs: Blobs): Promise<void> {
  const [database, ...sides] = members;
  if (!database) return;
  const { path, before, after } = database;
  if ((await holdersOf(path))?.length !== 0) throw new Error(`${path} has just been opened by another program`);
  for (const member of members) {
    if (member.before && !statsOf(member.path)) throw new Error(`${path} has just been changed by another program`);
    checkUnchanged(member.path, member.before);
  }
  const changedSides = sides.filter((side) => !same(side.before, side.after));
  if (changedSides.length === 0) return put(database, blobs);
  const aside = asideOf(path);
  if (statsOf(aside)) throw new Error(`${aside} is in the way`);
  if (before) fs.renameSync(path, aside);
  for (const side of changedSides) put(side, blobs);
  put({ ...database, path: before ? aside : path }, blobs);
  if (before && after) fs.renameSync(aside, path);
}

/** What needs no writing is not written, since a full disk may be what stopped the swap. */
function holds(path: string, version: Version | undefined): boolean {
  const stats = statsOf(path);
  if (!stats?.isFile() || version?.kind !== 'file') return false;
  return (stats.mode & 0o7777) === version.mode && digest(fs.readFileSync(path)) === hashOf(version);
}

/** Puts a database back as it was before a swap that stopped part-way, unless a new one has taken its name. */
export function cancelSwap(members: readonly Change[], blobs: Blobs): void {
  const [database, ...sides] = members;
  if (!database?.before || statsOf(database.path)) return;
  const aside = asideOf(database.path);
  if (!statsOf(aside)) return;
  for (const { path, before, after } of [...sides, { ...database, path: aside }]) {
    if (same(before, after) || holds(path, before)) continue;
    put({ path, before: statsOf(path) && after, after: before }, blobs);
  }
  fs.renameSync(aside, database.path);
}
