import { statsOf } from '../../../platform/fs/entries.ts';
import { cancelSwap } from '../sqlite/swap.ts';
import type { Blobs } from '../store/blobs.ts';
import type { Move } from '../store/log.ts';
import { type Change, type Limits, same, type Version } from '../store/version.ts';
import { swapsIn } from './apply.ts';
import { Present } from './present.ts';
import { removeScratch } from './write-version.ts';

/**
 * What a reversal that stopped part-way has done of its plan, going by the disk. Anything that the plan could not have
 * left is somebody's later change, and is not counted.
 */
export async function changesMade(
  planned: readonly Change[],
  moves: readonly Move[],
  blobs: Blobs,
  limits: Limits,
): Promise<Change[]> {
  removeScratch(planned);
  const databases = swapsIn(planned, moves);
  for (const members of databases) cancelSwap(members, blobs);
  const present = new Present(blobs, limits);
  const byPath = new Map(planned.map((change) => [change.path, change]));
  const made = new Map<string, Change>();
  const placed = ({ from, to, parked, ino }: Move): string | undefined => {
    if (parked && statsOf(parked)) return parked;
    return statsOf(from)?.ino !== ino && statsOf(to) ? to : undefined;
  };
  const done = moves.flatMap((move) => {
    const path = placed(move);
    return path ? [{ from: move.from, path }] : [];
  });
  for (const { from } of done) made.set(from, { path: from, before: byPath.get(from)?.before });
  for (const { from, path } of done) {
    const [version, change] = [byPath.get(from)?.before, byPath.get(path)];
    const after = change && same(await present.at(path), change.after) ? change.after : version;
    made.set(path, { path, before: change?.before, after, from, intact: version?.kind === 'unsaved' || undefined });
  }
  const arrivals = new Set(moves.map(({ to }) => to));
  for (const change of planned) {
    const { path, before, after } = change;
    if (made.get(path)?.from) continue;
    const now = await present.at(path);
    const isNewFolder = now?.kind === 'folder' && after?.kind === 'folder' && before?.kind !== 'folder';
    const isEmptied = !now && (!after || arrivals.has(path) || isFolder(before) !== isFolder(after));
    const isWritten = !arrivals.has(path) && same(now, after) && (made.has(path) || !same(before, after));
    if (isNewFolder || isWritten || (before && isEmptied)) made.set(path, { path, before, after: now });
  }
  for (const members of databases) {
    let whole = members.some(({ path }) => made.has(path));
    for (const { path, after } of members) whole &&= same(await present.at(path), after);
    for (const member of members)
      if (whole) made.set(member.path, member);
      else made.delete(member.path);
  }
  blobs.flush();
  return [...made.values()];
}

function isFolder(version: Version | undefined): boolean {
  return version?.kind === 'folder';
}
