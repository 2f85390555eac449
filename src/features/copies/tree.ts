import fs from 'node:fs';
import { setImmediate as nextTick } from 'node:timers/promises';
import { CairnError, codeOf } from '../../protocol/errors.ts';

const MAX_ENTRIES = 500_000;
const SLICE_MS = 8;
/** A file that changed this lately could change again within one tick of the file system's clock. */
const UNSETTLED_MS = 50;

/** They hold what tools made of some other version of the code. */
const CACHES = new Set(['__pycache__', '.pytest_cache', '.mypy_cache', '.ruff_cache', '.turbo', '.nx', '.tox', '.nox']);
const PACKAGE_CACHES = new Set(['.cache', '.vite', '.vite-temp', '.vitest', '.tmp']);

export interface FileEntry {
  kind: 'file';
  /** The same for as long as the contents and the mode are. */
  stamp: string;
  size: number;
  mode: number;
  /** Seconds. Absent for a file that comes from a checkpoint. */
  modified?: number;
  written: number;
  /** Its contents, when they are not those on disk. */
  read?(): Buffer;
}

export interface Folder {
  kind: 'folder';
  mode: number;
  written: number;
  children: Map<string, Entry>;
  /** Installed packages or build output, rather than the project's own files. */
  holds?: 'dependencies' | 'output';
}

/** `written` is when it last changed, in milliseconds. An `own` entry is the copy's to make and to keep. */
export type Entry = FileEntry | Folder | { kind: 'link'; target: string; written: number } | { kind: 'own' };

export interface ScanOptions {
  /** Absolute. */
  excluded: ReadonlySet<string>;
  maxBytes: number;
  signal: AbortSignal;
}

/** Returns a function to await often, which lets keys be read and frames drawn during long synchronous work. */
export function slices(signal: AbortSignal): () => Promise<void> | undefined {
  let until = performance.now() + SLICE_MS;
  const rest = async (): Promise<void> => {
    await nextTick();
    signal.throwIfAborted();
    until = performance.now() + SLICE_MS;
  };
  return () => (performance.now() > until ? rest() : undefined);
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch (error) {
    if (['EACCES', 'ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) return [];
    throw error;
  }
}

function entryAt(path: string, now: number): Exclude<Entry, { kind: 'own' }> | undefined {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const { size, mtimeMs, ctimeMs } = stats;
  const mode = stats.mode & 0o777;
  if (stats.isDirectory()) return { kind: 'folder', mode, written: mtimeMs, children: new Map() };
  if (stats.isSymbolicLink()) return { kind: 'link', target: fs.readlinkSync(path), written: ctimeMs };
  if (!stats.isFile()) return undefined;
  const stamp = now - ctimeMs < UNSETTLED_MS ? `unsettled ${now}` : `${ctimeMs} ${stats.ino} ${size}`;
  // Another project's install moves the change time of a file that both link to.
  return { kind: 'file', stamp, size, mode, modified: mtimeMs / 1000, written: stats.nlink > 1 ? mtimeMs : ctimeMs };
}

/** All that a copy of `root` should hold. Links are not followed, and git's folders and tools' caches are left out. */
export async function scanTree(root: string, options: ScanOptions): Promise<{ tree: Folder; bytes: number }> {
  const { excluded, maxBytes, signal } = options;
  const tree: Folder = { kind: 'folder', mode: 0o700, written: 0, children: new Map() };
  const queue: Array<[path: string, folder: Folder, installed: boolean]> = [[root, tree, false]];
  const pause = slices(signal);
  const now = Date.now();
  let [count, bytes] = [0, 0];
  for (const [path, folder, inherited] of queue) {
    const names = namesIn(path);
    const isPackages = path.endsWith('/node_modules');
    if (!inherited && folder !== tree && (isPackages || names.includes('pyvenv.cfg'))) folder.holds = 'dependencies';
    const installed = inherited || folder.holds === 'dependencies';
    // Cargo knows what is out of date in a target folder of the copy's own, and need not build every crate again.
    if (!installed && names.includes('Cargo.toml')) folder.children.set('target', { kind: 'own' });
    if (installed && names.some((name) => name.endsWith('.py'))) folder.children.set('__pycache__', { kind: 'own' });
    for (const name of names) {
      const child = `${path}/${name}`;
      const isCache = CACHES.has(name) || (isPackages && PACKAGE_CACHES.has(name));
      // Making a cache moves its folder's time, although nothing was installed.
      if (isCache) folder.written = 0;
      if (isCache || name === '.git' || folder.children.has(name) || excluded.has(child)) continue;
      const entry = entryAt(child, now);
      if (!entry) continue;
      folder.children.set(name, entry);
      if (entry.kind === 'folder') queue.push([child, entry, installed]);
      if (entry.kind === 'file') bytes += entry.size;
      if (++count % 64 === 0) await pause();
    }
    if (count > MAX_ENTRIES) throw new CairnError(`${root} has over ${MAX_ENTRIES} files, too many to copy`);
    if (bytes > maxBytes)
      throw new CairnError(
        `a copy of ${root} needs more than the ${Math.floor(maxBytes / 2 ** 20)} MB that the disk and copies.maxDiskMb leave`,
      );
  }
  return { tree, bytes };
}
