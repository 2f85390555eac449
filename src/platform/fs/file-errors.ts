import fs from 'node:fs';
import path from 'node:path';
import { CairnError, codeOf } from '../../protocol/errors.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import { statEntry } from './paths.ts';
import { distance } from './similarity.ts';

const REASONS: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'the system does not permit it',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is spent',
  EFBIG: 'it would be larger than the system allows',
  ENOENT: 'it is no longer there',
  ENOTDIR: 'a part of the path is a file, not a folder',
  EEXIST: 'a file is in the way',
  EBUSY: 'it is in use',
  ETXTBSY: 'it is a running program',
};
const MAX_SUGGESTIONS = 3;

/** Runs a file operation and puts a system error in plain words. `action` is like "read a.txt". */
export async function attempt<T>(action: string, operation: () => T | Promise<T>): Promise<T> {
  try {
    return await operation();
  } catch (error) {
    const reason = REASONS[codeOf(error) ?? ''];
    throw reason ? new CairnError(`Cannot ${action}: ${reason}.`, { cause: error }) : error;
  }
}

/** Describes what is at an absolute path. If nothing is, the error suggests near names. */
export function statExisting(workspace: Workspace, file: string): fs.Stats {
  const stats = statEntry(file);
  if (stats) return stats;
  const near = nearNames(workspace, file);
  const hint = near.length > 0 ? `Did you mean ${near.join(' or ')}?` : 'Check the path.';
  throw new CairnError(`${workspace.relative(file)} does not exist. ${hint}`);
}

/** Paths that differ in the first missing part. Nothing outside the workspace is given away. */
function nearNames(workspace: Workspace, file: string): string[] {
  let missing = file;
  while (!statEntry(path.dirname(missing))) missing = path.dirname(missing);
  const folder = path.dirname(missing);
  if (!workspace.contains(folder) || !statEntry(folder)?.isDirectory()) return [];
  const wanted = path.basename(missing).toLowerCase();
  const stem = (name: string): string => path.parse(name).name.toLowerCase();
  return fs
    .readdirSync(folder)
    .map((name) => ({ name, gap: stem(name) === stem(wanted) ? 0 : distance(name.toLowerCase(), wanted) }))
    .filter(({ gap }) => gap <= 0.25)
    .sort((a, b) => a.gap - b.gap)
    .slice(0, MAX_SUGGESTIONS)
    .map(({ name }) => workspace.relative(path.join(folder, name, path.relative(missing, file))));
}

/** Refuses a folder, and anything that could block when opened. */
export function requireRegular(stats: fs.Stats, name: string): void {
  if (stats.isDirectory()) throw new CairnError(`${name} is a folder. Name a file in it.`);
  if (!stats.isFile()) throw new CairnError(`${name} is a pipe, socket or device, not a regular file.`);
}
