import { dirname } from 'node:path';
import { wholeDatabases } from '../sqlite/members.ts';
import { type Change, hashOf, mapPath, same } from '../store/version.ts';
import type { Snapshot } from './snapshot.ts';

/**
 * Parts what is found after a kill into the call's own changes and those made after `deadline`, which may well be the
 * user's. The call's changes inside what was moved later are given where they are now.
 */
export function splitLate(
  changes: readonly Change[],
  after: Snapshot,
  deadline: number,
): [own: Change[], late: Change[]] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const movedLate = ({ path, from }: Change): boolean => {
    const folder = byPath.get(dirname(path));
    // Renaming a folder moves no time of what it holds.
    if (folder?.from && from === folder.from + path.slice(folder.path.length)) return movedLate(folder);
    return (after.get(path)?.ctime ?? 0) > deadline || Boolean(folder?.from && movedLate(folder));
  };
  const moves = new Map(
    changes.flatMap((change) => (change.from && movedLate(change) ? [[change.from, change.path]] : [])),
  );
  const arrivals = new Set(moves.values());
  const isLate = (path: string): boolean => {
    const entry = after.get(path);
    if (moves.has(path) || arrivals.has(path)) return true;
    // Bringing back what is gone can lose no work.
    if (!entry) return false;
    return entry.version.kind === 'folder' ? (entry.born ?? 0) > deadline : entry.ctime > deadline;
  };
  const latePaths = wholeDatabases(changes, isLate);
  const [own, late]: [Change[], Change[]] = [[], []];
  for (const change of changes) {
    const { path, from } = change;
    const old = from ? byPath.get(from)?.before : undefined;
    const editedFirst = hashOf(old) && hashOf(change.after) && (after.get(path)?.mtime ?? 0) <= deadline;
    if (!latePaths.has(path)) own.push(change.after ? change : { ...change, path: mapPath(path, moves) });
    else if (editedFirst && !change.before && !same(old, change.after)) {
      own.push({ path, before: old, after: change.after });
      late.push({ ...change, after: old });
    } else late.push(change);
  }
  return [own, late];
}
