import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { runProgram } from '../platform/process/run-program.ts';

const MAX_ENTRIES = 50_000;

export interface Scan {
  entries: Array<{ path: string; isLink: boolean }>;
  /** False when there was too much to look through. */
  complete: boolean;
}

/** Everything under a folder, without following links. A file, or a path that does not exist, holds nothing. */
export async function scanFolder(folder: string, skip: (name: string) => boolean = () => false): Promise<Scan> {
  const entries: Scan['entries'] = [];
  const folders = [folder];
  for (const current of folders) {
    if (entries.length > MAX_ENTRIES) return { entries, complete: false };
    for (const entry of await readdir(current, { withFileTypes: true }).catch((): Dirent[] => [])) {
      if (skip(entry.name)) continue;
      const path = join(current, entry.name);
      entries.push({ path, isLink: entry.isSymbolicLink() });
      if (entry.isDirectory()) folders.push(path);
    }
  }
  return { entries, complete: true };
}

/** The files that git tracks in the repository around a folder. */
export async function scanTracked(folder: string): Promise<Scan> {
  const args = ['-c', 'core.fsmonitor=false', 'ls-files', '-z', ':/'];
  const { ok, stdout } = await runProgram('git', args, { cwd: folder, maxBytes: 20_000_000, timeoutMs: 5000 });
  const names = ok ? String(stdout).split('\0').filter(Boolean) : [];
  return { entries: names.map((name) => ({ path: join(folder, name), isLink: false })), complete: ok };
}
