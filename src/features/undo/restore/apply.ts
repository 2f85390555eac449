import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { statsOf } from '../../../platform/fs/entries.ts';
import { statEntry } from '../../../platform/fs/paths.ts';
import { Pace } from '../record/pace.ts';
import { databasesIn } from '../sqlite/members.ts';
import { swapDatabase } from '../sqlite/swap.ts';
import type { Blobs } from '../store/blobs.ts';
import type { Move } from '../store/log.ts';
import { type Change, same } from '../store/version.ts';
import type { Plan } from './plan.ts';
import { checkUnchanged, relink, writeVersion } from './write-version.ts';

const staysFolder = ({ before, after }: Change): boolean => before?.kind === 'folder' && after?.kind === 'folder';

/** Whether a path can be made before anything has been removed. The disk is asked, since it may ignore case. */
function isClear(path: string, byPath: ReadonlyMap<string, Change>): boolean {
  const change = byPath.get(path);
  if (!change) return true;
  return (staysFolder(change) || !statsOf(path)) && isClear(dirname(path), byPath);
}

/** The renames among a plan's changes. One whose destination is taken waits in the nearest folder that stays. */
export function movesOf(changes: readonly Change[]): Move[] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const tag = randomBytes(4).toString('hex');
  return changes.flatMap(({ path: to, from, after }, index) => {
    if (!from || after?.kind === 'folder') return [];
    let folder = dirname(from);
    while (byPath.has(folder)) folder = dirname(folder);
    const parked = isClear(to, byPath) ? undefined : join(folder, `.cairn-undo-${tag}-${index}`);
    return [{ from, to, parked, ino: statsOf(from)?.ino ?? 0 }];
  });
}

/** The databases that are replaced, rather than renamed. */
export function swapsIn(changes: readonly Change[], moves: readonly Move[]): Change[][] {
  const ends = new Set(moves.flatMap(({ from, to }) => [from, to]));
  return [...databasesIn(changes.filter(({ path }) => !ends.has(path))).values()];
}

function rename(from: string, to: string): void {
  if (statsOf(to)) throw new Error(`${to} has just been made by another program`);
  fs.renameSync(from, to);
}

/** Carries out a plan, whose changes are sorted with folders before their contents. */
export async function applyPlan({ changes, links }: Plan, moves: readonly Move[], blobs: Blobs): Promise<void> {
  const pace = new Pace();
  const modes = unlockFolders(changes);
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const databases = swapsIn(changes, moves);
  const members = new Set(databases.flat());
  const others = changes.filter((change) => !members.has(change));
  const exists = (database: Change[]): boolean => database.some(({ before }) => before);
  const [sources, arrivals] = [new Set(moves.map(({ from }) => from)), new Map(moves.map((move) => [move.to, move]))];
  const folders = others.filter(({ after }) => after?.kind === 'folder');
  const early = new Set(folders.filter(({ path }) => isClear(path, byPath)));
  const makeFolder = ({ path, before, after }: Change): void => {
    if (after?.kind !== 'folder') return;
    if (before?.kind !== 'folder') fs.mkdirSync(path, after.mode | 0o700);
    modes.set(path, after.mode);
  };
  const remove = ({ path, before, after }: Change): void => {
    if (!before || sources.has(path)) return;
    if (after && !arrivals.has(path) && (before.kind === 'folder') === (after.kind === 'folder')) return;
    if (before.kind === 'folder') fs.rmdirSync(path);
    else {
      checkUnchanged(path, before);
      fs.unlinkSync(path);
    }
    modes.delete(path);
  };
  const write = (change: Change): void => {
    const { path, after } = change;
    const move = arrivals.get(path);
    const before = move ? byPath.get(move.from)?.before : sources.has(path) ? undefined : change.before;
    if (!after || after.kind === 'folder' || after.kind === 'unsaved' || (move && same(before, after))) return;
    checkUnchanged(path, before);
    writeVersion({ ...change, before }, blobs);
  };
  try {
    // One that exists goes before its folder can be removed, and one that does not, after its folder has been made.
    for (const database of databases.filter(exists)) await swapDatabase(database, blobs);
    await pace.each(early, makeFolder);
    await pace.each(moves, ({ from, to, parked }) => rename(from, parked ?? to));
    await pace.each(others.toReversed(), remove);
    await pace.each(folders, (change) => early.has(change) || makeFolder(change));
    await pace.each(moves, ({ to, parked }) => parked && rename(parked, to));
    // A name that leaves a file does so before the file is written in place.
    await pace.each(others, (change) => change.relinked && write(change));
    await pace.each(others, (change) => change.relinked || write(change));
    await pace.each(links, ([path, twin]) => relink(path, twin));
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
