import fs from 'node:fs';
import path from 'node:path';
import { listFiles, MAX_LISTED_FILES } from '../../platform/fs/files.ts';
import { linkTarget } from '../../platform/fs/paths.ts';

const MAX_ENTRIES = 1000;
const MAX_LISTING_BYTES = 40_000;

/**
 * What a folder holds, a path on each line, led by `prefix`. A folder that is not opened says how many
 * files it has. Links are named and never followed. Fewer levels are shown if all would not fit.
 */
export async function listFolder(folder: string, prefix: string, depth: number, signal: AbortSignal): Promise<string> {
  const all = await listFiles(folder, signal);
  const partial = all.length >= MAX_LISTED_FILES;
  const files = new Set(partial ? all.concat(await listFiles(folder, signal, { depth })) : all);
  const counts = countByFolder(files);

  const describe = (dir: string, levels: number): string[] =>
    fs.readdirSync(path.join(folder, dir), { withFileTypes: true }).flatMap((entry) => {
      const name = path.join(dir, entry.name);
      const shown = path.join(prefix, name);
      if (entry.isSymbolicLink()) return `${shown} -> ${linkTarget(path.join(folder, name))}`;
      if (!entry.isDirectory() || entry.name === '.git') return files.has(name) ? shown : [];
      const count = counts.get(name);
      if (count && levels > 1) return describe(name, levels - 1);
      if (partial) return `${shown}/`;
      return `${shown}/ (${count ? `${count} ${count === 1 ? 'file' : 'files'}` : 'empty or ignored'})`;
    });

  let levels = depth;
  let lines = describe('', levels);
  while (lines.length > MAX_ENTRIES && levels > 1) {
    levels = Math.floor(levels / 2);
    lines = describe('', levels);
  }
  return formatListing(lines.sort()) || 'The folder is empty, or all of it is ignored.';
}

/** As many lines as fit, and how to see the others. */
export function formatListing(lines: string[]): string {
  let bytes = 0;
  const shown = lines.slice(0, MAX_ENTRIES).filter((line) => {
    bytes += Buffer.byteLength(line) + 1;
    return bytes <= MAX_LISTING_BYTES;
  });
  const left = lines.length - shown.length;
  if (left > 0) shown.push(`[${left} more not shown. Narrow the path or the glob.]`);
  return shown.join('\n');
}

function countByFolder(files: Iterable<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const file of files) {
    for (let dir = path.dirname(file); dir !== '.'; dir = path.dirname(dir))
      counts.set(dir, (counts.get(dir) ?? 0) + 1);
  }
  return counts;
}
