import fs from 'node:fs';
import { dirname } from 'node:path';
import { statEntry } from '../../../platform/fs/paths.ts';
import { Pace } from '../record/pace.ts';
import { databasesIn } from '../sqlite/members.ts';
import { swapDatabase } from '../sqlite/swap.ts';
import type { Blobs } from '../store/blobs.ts';
import type { Change } from '../store/version.ts';
import { checkUnchanged, writeVersion } from './write-version.ts';

/** Carries out a plan's changes, which are sorted with folders before their contents. */
export async function applyChanges(changes: readonly Change[], blobs: Blobs): Promise<void> {
  const pace = new Pace();
  const modes = unlockFolders(changes);
  const databases = [...databasesIn(changes).values()];
  const members = new Set(databases.flat());
  const others = changes.filter((change) => !members.has(change));
  const exists = (database: Change[]): boolean => database.some(({ before }) => before);
  try {
    // One that exists goes before its folder can be removed, and one that does not, after its folder has been made.
    for (const database of databases.filter(exists)) await swapDatabase(database, blobs);
    await pace.each(others.toReversed(), ({ path, before, after }) => {
      if (!before || (after && (before.kind === 'folder') === (after.kind === 'folder'))) return;
      if (before.kind === 'folder') fs.rmdirSync(path);
      else {
        checkUnchanged(path, before);
        fs.unlinkSync(path);
      }
      modes.delete(path);
    });
    await pace.each(others, (change) => {
      const { path, before, after } = change;
      if (after && after.kind !== 'folder') {
        checkUnchanged(path, before);
        writeVersion(change, blobs);
      } else if (after) {
        if (before?.kind !== 'folder') fs.mkdirSync(path, after.mode | 0o700);
        modes.set(path, after.mode);
      }
    });
    for (const database of databases.filter((each) => !exists(each))) await swapDatabase(database, blobs);
  } finally {
    for (const [folder, mode] of [...modes].sort(([a], [b]) => b.length - a.length)) fs.chmodSync(folder, mode);
  }
}

/** Makes read-only folders writable for the while, and returns the modes to put back. */
function unlockFolders(changes: readonly Change[]): Map<string, number> {
  const modes = new Map<string, number>();
  for (const folder of new Set(changes.map(({ path }) => dirname(path)))) {
    const stats = statEntry(folder);
    if (!stats?.isDirectory() || (stats.mode & 0o700) === 0o700 || stats.uid !== process.getuid?.()) continue;
    if (fs.realpathSync.native(folder) !== folder) continue;
    fs.chmodSync(folder, stats.mode | 0o700);
    modes.set(folder, stats.mode & 0o7777);
  }
  return modes;
}
