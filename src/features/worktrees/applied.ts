import fs from 'node:fs';
import path from 'node:path';
import { startingVersion } from './changes.ts';
import { CONFLICT, hashOf, isSame, mergeVersions, readVersion, type Version, writeVersion } from './version.ts';
import type { Worktree, WorktreeRecord } from './worktree.ts';

type Applied = WorktreeRecord['applied'];

const folderOf = (worktree: Worktree, round: number): string => worktree.state('applied', String(round));

/** The worktree's version of a path that the origin last took in, among the first `rounds` applies. */
export function mergeBase(
  worktree: Worktree,
  name: string,
  applied: Applied,
  rounds: number = applied.length,
): Version {
  const round = applied.slice(0, rounds).findLastIndex((paths) => Object.hasOwn(paths, name));
  return round < 0 ? startingVersion(worktree, name) : readVersion(folderOf(worktree, round), name);
}

/**
 * Forgets each applied change that the origin no longer has, so that it counts as unapplied again. This goes by the
 * files themselves, and so holds after an undo, a `git checkout` and a crash alike.
 */
export function forgetReversed(worktree: Worktree): Applied {
  worktree.reload();
  const applied = structuredClone(worktree.record.applied);
  const standing = new Set<string>();
  let forgot = false;
  for (const [round, paths] of [...applied.entries()].reverse())
    for (const [name, hashBefore] of Object.entries(paths)) {
      if (standing.has(name)) continue;
      const present = readVersion(worktree.record.origin, name);
      const without = mergeVersions(
        readVersion(folderOf(worktree, round), name),
        present,
        mergeBase(worktree, name, applied, round),
      );
      if (hashOf(present) === hashBefore || (without !== CONFLICT && isSame(without, present))) {
        delete paths[name];
        forgot = true;
      } else standing.add(name);
    }
  if (forgot) worktree.update({ applied });
  return applied;
}

/** To be called before the origin is changed. `replaced` is absent where the origin has the change already. */
export function recordApplied(
  worktree: Worktree,
  files: ReadonlyArray<{ name: string; theirs: Version; replaced?: string }>,
): void {
  const { applied } = worktree.record;
  const folder = folderOf(worktree, applied.length);
  fs.rmSync(folder, { recursive: true, force: true });
  for (const { name, theirs } of files) writeVersion(path.join(folder, name), undefined, theirs);
  worktree.update({
    applied: [...applied, Object.fromEntries(files.map(({ name, replaced = '' }) => [name, replaced]))],
  });
}
