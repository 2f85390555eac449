import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { formatSize } from '../../platform/fs/encoding.ts';
import { followLinks, statEntry } from '../../platform/fs/paths.ts';
import type { Environment } from '../../protocol/environment.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { FileContent, FileSides, RecordedFile, RecordedFiles } from '../undo/index.ts';
import { BranchBase, type GitEntry, MAX_COMPARED_BYTES } from './branch-base.ts';

const DATABASE = /^SQLite format 3\0/;
const DATABASE_SIDE_FILE = /-(wal|shm|journal)$/;

/** A string says why it cannot be compared. */
function onDisk(absolute: string): FileContent | string | undefined {
  try {
    const stats = followLinks(dirname(absolute)) === dirname(absolute) ? statEntry(absolute) : undefined;
    if (!stats) return undefined;
    if (!stats.isFile()) return stats.isSymbolicLink() ? `link to ${fs.readlinkSync(absolute)}` : 'not a regular file';
    if (stats.size > MAX_COMPARED_BYTES) return `too large to compare (${formatSize(stats.size)})`;
    return { bytes: fs.readFileSync(absolute), mode: stats.mode & 0o7777 };
  } catch {
    return 'unreadable';
  }
}

/** Git keeps only whether a file can be run. */
function modeOf({ executable }: GitEntry, now: FileContent | undefined): number {
  const mode = now?.mode ?? 0o644;
  if (Boolean(mode & 0o100) === executable) return mode;
  return executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

async function sidesOf(entry: GitEntry, absolute: string, base: BranchBase): Promise<FileSides> {
  const now = onDisk(absolute);
  if (typeof now === 'string') {
    const { size, mtimeMs } = statEntry(absolute) ?? {};
    return { opaque: now, stamp: `${size} ${mtimeMs}` };
  }
  const stamp = now ? createHash('sha256').update(now.bytes).digest('hex') : 'null';
  const bytes = await base.content(entry, now?.bytes);
  if (typeof bytes === 'string') return { opaque: bytes, stamp };
  return { before: bytes && { bytes, mode: modeOf(entry, now) }, now, stamp };
}

/** All that differs between the workspace and the commit at which its branch began, untracked files included. */
export async function branchChanges(
  root: string,
  env: Environment,
  recorded: RecordedFiles,
): Promise<{ caption: string; files: RecordedFile[] }> {
  const base = await BranchBase.find(root, env);
  const files = base.entries.map((entry): RecordedFile => {
    const { path, from, status } = entry;
    const absolute = join(root, path);
    const sides = (): Promise<FileSides> => sidesOf(entry, absolute, base);
    async function takeBack(label: string, signal: AbortSignal): Promise<number> {
      const { before, now, opaque } = await sides();
      const database = [before, now].some((side) => DATABASE.test(side?.bytes.toString('latin1', 0, 16) ?? ''));
      if (opaque || database || DATABASE_SIDE_FILE.test(path))
        throw new CairnError(`${path} cannot be taken back from here (${opaque ?? 'a database'}). Use git, or /undo.`);
      const rewrites = from
        ? [
            { absolute, from: now },
            { absolute: join(root, from), to: before },
          ]
        : [{ absolute, from: now, to: before }];
      return recorded.rewrite(rewrites, label, signal);
    }
    return { path, from, status, absolute, sides, takeBack };
  });
  return { caption: base.caption, files };
}
