import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { statsOf } from '../../../platform/fs/entries.ts';
import type { FileRecord, Snapshot } from '../record/snapshot.ts';
import { type Blobs, digest } from '../store/blobs.ts';
import { type Change, hashOf, type Version } from '../store/version.ts';
import { candidatesFor, isDatabase, isWholePages, membersOf } from './members.ts';

function isUnmoved(path: string, entry: FileRecord | undefined): boolean {
  const stats = statsOf(path);
  if (!stats || !entry) return !stats && !entry;
  return (
    stats.ctimeMs === entry.ctime &&
    stats.mtimeMs === entry.mtime &&
    stats.size === entry.size &&
    stats.ino === entry.ino
  );
}

/** Times cannot vouch for a file that was written within one tick of the clock, so that one is read again. */
function readsTheSame(path: string, entry: FileRecord | undefined): boolean {
  try {
    return !entry?.unsettled || digest(fs.readFileSync(path)) === hashOf(entry.version);
  } catch {
    return false;
  }
}

/**
 * Members that all stood still while they were read are what a crash would have left, from which SQLite recovers,
 * even in mid-transaction. Any other copy may be torn, and counts as not saved.
 */
export function discardIfTorn(database: string, snapshot: Snapshot): void {
  const members = membersOf(database);
  const unmoved = (): boolean => members.every((path) => isUnmoved(path, snapshot.get(path)));
  if (unmoved() && members.every((path) => readsTheSame(path, snapshot.get(path))) && unmoved()) return;
  for (const path of members) {
    const entry = snapshot.get(path);
    if (entry?.version.kind !== 'file') continue;
    snapshot.set(path, { ...entry, version: { kind: 'unsaved', why: 'unreadable', folder: false } });
    return;
  }
}

function versionIn(snapshot: Snapshot, path: string): Version | undefined {
  const partial = snapshot.get(dirname(path))?.partial;
  const unseen = partial && !partial.names.includes(basename(path));
  return snapshot.get(path)?.version ?? (unseen ? { kind: 'unsaved', why: partial.why, folder: false } : undefined);
}

export interface Pair {
  before: Snapshot;
  after: Snapshot;
  starts: readonly string[];
}

/**
 * Where one member of a database has changed, adds the others, as changes that change nothing. Only so can an undo
 * know what they held, or that they were absent, at that moment.
 */
export function withAllMembers(changes: readonly Change[], { before, after, starts }: Pair, blobs: Blobs): Change[] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const wasLookedFor = (path: string): boolean =>
    starts.includes(path) || before.has(dirname(path)) || after.has(dirname(path));
  // Spares reading the saved copy of nearly every other file.
  const isLikely = (database: string, snapshot: Snapshot): boolean =>
    isWholePages(snapshot.get(database)?.size ?? 0) ||
    membersOf(database).some((path) => path !== database && snapshot.has(path));

  for (const database of new Set(changes.flatMap(({ path }) => candidatesFor(path)))) {
    if (!isLikely(database, before) && !isLikely(database, after)) continue;
    const paths = membersOf(database).filter(wasLookedFor);
    const members = paths.map(
      (path) => byPath.get(path) ?? { path, before: versionIn(before, path), after: versionIn(after, path) },
    );
    if (!isDatabase(database, members, blobs)) continue;
    const [first, second] = members.filter(({ path }) => byPath.has(path));
    // Even a reader writes to the shared memory, which holds no data.
    if (!second && first?.path === `${database}-shm` && first.before && first.after) byPath.delete(first.path);
    else for (const member of members) byPath.set(member.path, member);
  }
  return [...byPath.values()];
}
