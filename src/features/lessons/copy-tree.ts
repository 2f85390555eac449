import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { formatSize } from '../../platform/fs/encoding.ts';
import { followLinks, isWithin, statEntry } from '../../platform/fs/paths.ts';
import { CairnError, codeOf } from '../../protocol/errors.ts';

const MAX_ENTRIES = 300_000;
const MAX_BYTES = 4 * 1024 ** 3;
const ENTRIES_PER_BREATH = 500;

const TOOLS_OWN = /\/(\.git|node_modules|__pycache__|\.(pytest|mypy|ruff)_cache|\.tox)$/;

/** Git's folder, installed packages, or a cache. */
export function isToolsOwn(file: string): boolean {
  if (TOOLS_OWN.test(file) || fs.existsSync(path.join(file, 'pyvenv.cfg'))) return true;
  return file.endsWith('/target') && fs.existsSync(path.join(file, '../Cargo.toml'));
}

export interface TreeEntry {
  /** Relative to the tree's root. */
  name: string;
  stats: fs.Stats;
}

/** Folders, files and links, each folder before what it holds. Links are not followed. Empty when `root` is missing. */
export async function listTree(
  root: string,
  signal: AbortSignal,
  skip: (entry: TreeEntry) => boolean = () => false,
): Promise<TreeEntry[]> {
  const entries: TreeEntry[] = [];
  const folders = fs.existsSync(root) ? [''] : [];
  let bytes = 0;
  for (const folder of folders) {
    signal.throwIfAborted();
    for (const child of await namesIn(path.join(root, folder))) {
      const name = path.join(folder, child);
      const stats = statEntry(path.join(root, name));
      if (!stats || !(stats.isDirectory() || stats.isFile() || stats.isSymbolicLink()) || skip({ name, stats }))
        continue;
      if (stats.isDirectory()) folders.push(name);
      bytes += stats.size;
      if (entries.push({ name, stats }) > MAX_ENTRIES || bytes > MAX_BYTES)
        throw new CairnError(
          `${root} is too large to copy: the limits are ${MAX_ENTRIES} files and ${formatSize(MAX_BYTES)}. Work in a smaller folder.`,
        );
    }
  }
  return entries;
}

function namesIn(folder: string): Promise<string[]> {
  return fs.promises.readdir(folder).catch((error: unknown) => {
    if (codeOf(error) === 'EACCES' || codeOf(error) === 'ENOENT') return [];
    throw error;
  });
}

/** A link within the tree stays within the copy; one that leaves it keeps its target. */
export function linkText(root: string, name: string): string {
  const folder = path.dirname(path.join(root, name));
  const target = path.resolve(folder, fs.readlinkSync(path.join(root, name)));
  return isWithin(root, target) ? path.relative(folder, target) || '.' : target;
}

/** Nothing may be at the destination yet. */
function create(from: string, to: string, { name, stats }: TreeEntry): void {
  const destination = path.join(to, name);
  if (stats.isDirectory()) fs.mkdirSync(destination);
  else if (stats.isSymbolicLink()) fs.symlinkSync(linkText(from, name), destination);
  else {
    fs.copyFileSync(path.join(from, name), destination, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
    // A lesson may be installed read-only, and its files are there to be edited.
    if (!(stats.mode & 0o200)) fs.chmodSync(destination, stats.mode | 0o200);
  }
}

export async function each<Entry>(entries: Entry[], signal: AbortSignal, act: (entry: Entry) => void): Promise<void> {
  for (const [index, entry] of entries.entries()) {
    if (index % ENTRIES_PER_BREATH === 0) await breathe(undefined, { signal });
    act(entry);
  }
}

/** Lays one tree over another. Whatever is in the way is removed first, so no link is ever written through. */
export async function layOver(from: string, to: string, signal: AbortSignal): Promise<void> {
  const entries = await listTree(from, signal);
  fs.mkdirSync(to, { recursive: true });
  await each(entries, signal, (entry) => {
    const destination = path.join(to, entry.name);
    const present = statEntry(destination);
    if (present?.isDirectory() && entry.stats.isDirectory()) return;
    if (present?.isDirectory()) fs.rmSync(destination, { recursive: true });
    else if (present) fs.unlinkSync(destination);
    create(from, to, entry);
  });
}

export interface CopyResult {
  added: string[];
  /** Already there. */
  kept: string[];
  /** A link would have taken them out of the folder, or a file stands where their folder should be. */
  refused: string[];
}

/** Adds what is missing from `to`, whose links are resolved. It overwrites nothing, and writes nothing outside. */
export async function fillIn(from: string, to: string, signal: AbortSignal): Promise<CopyResult> {
  const filling: CopyResult = { added: [], kept: [], refused: [] };
  const entries = await listTree(from, signal, ({ name }) => path.basename(name).toLowerCase() === '.git');
  await each(entries, signal, (entry) => {
    const { name, stats } = entry;
    const folder = followLinks(path.dirname(path.join(to, name)));
    const leaves = stats.isSymbolicLink() && !isWithin(to, path.resolve(folder, linkText(from, name)));
    const safe = !leaves && isWithin(to, folder) && statEntry(folder)?.isDirectory();
    const fate = !safe ? 'refused' : statEntry(path.join(to, name)) ? 'kept' : 'added';
    if (fate === 'added') create(from, to, entry);
    if (!stats.isDirectory()) filling[fate].push(name);
  });
  return filling;
}

/** Has `fill` make a folder beside `destination`, which it then replaces. A name that starts with a dot is never loaded. */
export async function placeWhole(destination: string, fill: (folder: string) => Promise<void>): Promise<void> {
  const partial = path.join(path.dirname(destination), `.partial-${randomUUID()}`);
  fs.mkdirSync(partial, { recursive: true });
  try {
    await fill(partial);
    fs.rmSync(destination, { recursive: true, force: true });
    fs.renameSync(partial, destination);
  } finally {
    fs.rmSync(partial, { recursive: true, force: true });
  }
}
