import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Pace } from '../record/pace.ts';
import { candidatesFor } from '../sqlite/members.ts';
import type { Blobs } from '../store/blobs.ts';
import { type Change, hashOf, type Version } from '../store/version.ts';
import { nameOf } from '../wording.ts';
import type { Life } from './lives.ts';

/** Bytes that a reversal would otherwise destroy, although Cairn cannot show that it made them. */
export interface Unproven {
  path: string;
  hash: string;
  mode: number;
}

/** What came from elsewhere, as it arrived and as it is now, and whatever a conflict overwrites. */
export function unprovenIn(
  changes: readonly Change[],
  lives: readonly Life[],
  conflicts: readonly string[],
): Unproven[] {
  if (changes.length === 0) return [];
  const foreign = lives.filter((life) => life.changes.some((change) => change.foreign));
  const suspects = new Set([...foreign.map(({ path }) => path), ...conflicts]);
  const overwritten = new Set(conflicts);
  const isOverwritten = (path: string): boolean =>
    overwritten.has(path) || (path !== '/' && isOverwritten(dirname(path)));
  const isSuspect = (path: string): boolean =>
    candidatesFor(path).some((name) => suspects.has(name)) || isOverwritten(path);
  const changed = new Set(changes.map(({ path }) => path));
  const staying = foreign.filter(({ path }) => path && !changed.has(path)).map((life) => life.changes.at(-1));
  const safe = new Set([...changes, ...staying].map((change) => hashOf(change?.after)));
  const atRisk = (path: string, version: Version | undefined): Unproven[] =>
    version?.kind === 'file' && !safe.has(version.hash) ? [{ path, hash: version.hash, mode: version.mode }] : [];

  const present = changes.flatMap(({ path, before }) => (isSuspect(path) ? atRisk(path, before) : []));
  for (const { hash } of present) safe.add(hash);
  const history = foreign.flatMap((life) => life.changes);
  const arrivals = history.filter((change) => change.foreign && change.foreign !== 'unnamed');
  return [...present, ...arrivals.flatMap(({ path, after }) => atRisk(path, after))];
}

/** Writes plain copies under their own names. One whose name is taken goes in a numbered folder. */
export async function setAside(
  files: readonly Unproven[],
  { folder, root }: { folder: string; root: string },
  blobs: Blobs,
  pace: Pace,
): Promise<void> {
  let clashes = 0;
  await pace.each(files, ({ path, hash, mode }) => {
    const bytes = blobs.get(hash, path);
    const write = (file: string): void => {
      fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      fs.writeFileSync(file, bytes, { flag: 'wx', mode: (mode & 0o777) | 0o600 });
    };
    try {
      write(join(folder, nameOf(root, path)));
    } catch {
      clashes += 1;
      write(join(folder, `earlier-${clashes}`, basename(path)));
    }
  });
}
