import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { followLinks } from '../../platform/fs/paths.ts';
import type { Moment, PastEntry } from '../copies/index.ts';
import { each, isToolsOwn, linkText, listTree, type TreeEntry } from './copy-tree.ts';

/** Folders, files and links by their relative paths, each folder before what it holds. Contents stay on disk. */
export type FileSet = ReadonlyMap<string, PastEntry>;

/** What someone has written in a folder: no installed packages, caches or `.git`. */
export function readWork(root: string, signal: AbortSignal): Promise<FileSet> {
  return readFileSet(root, signal, ({ name }) => isToolsOwn(path.join(root, name)));
}

/** Empty when the folder is missing. */
export async function readFileSet(
  folder: string,
  signal: AbortSignal,
  skip?: (entry: TreeEntry) => boolean,
): Promise<FileSet> {
  const root = followLinks(folder);
  const files = new Map<string, PastEntry>();
  const entries = await listTree(root, signal, skip);
  await each(entries, signal, ({ name, stats }) => {
    // A lesson may be installed read-only.
    const mode = (stats.mode & 0o777) | 0o200;
    const read = (): Buffer => fs.readFileSync(path.join(root, name));
    if (stats.isDirectory()) files.set(name, { kind: 'folder', mode });
    else if (stats.isSymbolicLink()) files.set(name, { kind: 'link', target: linkText(root, name) });
    else files.set(name, { kind: 'file', mode, read, hash: createHash('sha256').update(read()).digest('hex') });
  });
  return files;
}

export function filterFiles(files: FileSet, keep: (name: string, entry: PastEntry) => boolean): FileSet {
  return new Map([...files].filter(([name, entry]) => keep(name, entry)));
}

/** Later sets win. What lies under a path that is no longer a folder goes, so nothing is ever written through a link. */
export function overlay(...sets: FileSet[]): FileSet {
  const merged = new Map<string, PastEntry>();
  for (const [name, entry] of sets.flatMap((files) => [...files])) {
    for (let at = path.dirname(name); at !== '.'; at = path.dirname(at))
      if (merged.get(at)?.kind !== 'folder') merged.set(at, { kind: 'folder', mode: 0o755 });
    merged.set(name, entry);
  }
  const isPlaced = (name: string): boolean =>
    !name.includes('/') || (merged.get(path.dirname(name))?.kind === 'folder' && isPlaced(path.dirname(name)));
  return new Map([...merged].filter(([name]) => isPlaced(name)).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The same for two entries that a program could not tell apart. */
export function stampOf(entry: PastEntry | undefined): string | undefined {
  if (entry?.kind === 'file') return `${entry.hash} ${entry.mode & 0o100}`;
  return entry?.kind === 'link' ? `link ${entry.target}` : entry?.kind;
}

export function textOf(entry: PastEntry | undefined): string {
  return entry?.kind === 'file' ? String(entry.read()) : '';
}

/** Into a folder that is missing or empty. */
export async function writeFileSet(files: FileSet, root: string, signal: AbortSignal): Promise<void> {
  fs.mkdirSync(root, { recursive: true });
  await each([...overlay(files)], signal, ([name, entry]) => {
    const file = path.join(root, name);
    if (entry.kind === 'folder') fs.mkdirSync(file);
    else if (entry.kind === 'link') fs.symlinkSync(entry.target, file);
    else fs.writeFileSync(file, entry.read(), { flag: 'wx', mode: entry.mode & 0o777 });
  });
}

/** For a copy of `root`, which holds `held`, that is to hold `wanted` in their place. Whatever else is there stays. */
export function momentOf(root: string, held: FileSet, wanted: FileSet): Moment {
  const names = [...new Set([...held.keys(), ...wanted.keys()])];
  const changed = names.filter((name) => stampOf(held.get(name)) !== stampOf(wanted.get(name)));
  const files = new Map(changed.map((name) => [path.join(root, name), wanted.get(name)]));
  return { files, since: Number.POSITIVE_INFINITY, unwatched: [] };
}
