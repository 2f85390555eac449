import path from 'node:path';
import { isWithin } from '../../platform/fs/paths.ts';
import type { Moment, PastEntry } from './moment.ts';
import type { Entry, Folder } from './tree.ts';

/** Where a copy is not as the files were. Paths are relative to the workspace. */
export interface Differences {
  /** Ignored files and folders that were written later, such as a newer `dist/`. The copy lacks them. */
  leftOut: string[];
  /** Dependencies, and files that no checkpoint holds, that were written later. The copy has them as they are now. */
  newer: string[];
  /** The project's own files that were written later by no step: by the user, or a background job. Also as they are now. */
  unrecorded: string[];
}

function entryOf(past: PastEntry, present: Entry | undefined): Entry {
  if (past.kind === 'link') return { ...past, written: 0 };
  const mode = past.mode & 0o777;
  if (past.kind === 'file')
    return { kind: 'file', stamp: `${past.hash} ${mode}`, size: 0, mode, written: 0, read: past.read };
  return present?.kind === 'folder' ? present : { kind: 'folder', mode, written: 0, children: new Map() };
}

function folderOf(tree: Folder, name: string, create: boolean): Folder | undefined {
  let folder = tree;
  for (const part of name.split('/').slice(0, -1)) {
    if (create && !folder.children.has(part))
      folder.children.set(part, { kind: 'folder', mode: 0o755, written: 0, children: new Map() });
    const next = folder.children.get(part);
    if (next?.kind !== 'folder') return undefined;
    folder = next;
  }
  return folder;
}

function writtenSince(entry: Entry, time: number): boolean {
  if (entry.kind === 'own') return false;
  if (entry.written >= time) return true;
  if (entry.kind === 'folder') for (const child of entry.children.values()) if (writtenSince(child, time)) return true;
  return false;
}

function* dependencyFolders(folder: Folder, prefix = ''): Generator<[name: string, folder: Folder]> {
  for (const [name, child] of folder.children) {
    if (child.kind !== 'folder') continue;
    if (child.holds === 'dependencies') yield [prefix + name, child];
    else yield* dependencyFolders(child, `${prefix}${name}/`);
  }
}

function* ownFilesSince(folder: Folder, time: number, prefix = ''): Generator<string> {
  for (const [name, child] of folder.children) {
    if (child.kind !== 'folder') {
      if (writtenSince(child, time)) yield prefix + name;
    } else if (!child.holds) yield* ownFilesSince(child, time, `${prefix}${name}/`);
  }
}

/** Makes a tree of the files on disk into one of the files at a moment. */
export function rewind(tree: Folder, root: string, workspace: string, moment: Moment): Differences {
  const { files, since, unwatched } = moment;
  const shown = (name: string): string => path.relative(workspace, path.join(root, name));
  const inside = (file: string): boolean => file !== root && isWithin(root, file);
  const past = [...files].filter(([file]) => inside(file)).sort(([a], [b]) => (a < b ? -1 : 1));
  for (const [file, entry] of past) {
    const [name, folder] = [path.basename(file), folderOf(tree, path.relative(root, file), entry !== undefined)];
    const present = folder?.children.get(name);
    if (!folder || present?.kind === 'own' || name === '.git') continue;
    folder.written = 0;
    if (entry) folder.children.set(name, entryOf(entry, present));
    else folder.children.delete(name);
  }

  const differences: Differences = { leftOut: [], newer: [], unrecorded: [] };
  for (const { path: file, ignored } of unwatched.filter((each) => inside(each.path))) {
    const name = path.relative(root, file);
    const folder = folderOf(tree, name, false);
    const entry = folder?.children.get(path.basename(name));
    if (!entry || (entry.kind === 'folder' && entry.holds)) continue;
    if (entry.kind === 'folder' && ignored) entry.holds = 'output';
    if (!writtenSince(entry, since)) continue;
    if (ignored) folder?.children.delete(path.basename(name));
    differences[ignored ? 'leftOut' : 'newer'].push(shown(name));
  }
  for (const [name, folder] of dependencyFolders(tree))
    if (writtenSince(folder, since)) differences.newer.push(shown(name));
  differences.unrecorded = [...ownFilesSince(tree, since)].map(shown);
  return differences;
}
