import fs from 'node:fs';
import path from 'node:path';
import { runGit } from '../../platform/git/git.ts';
import type { Environment } from '../../protocol/environment.ts';
import { type Entry, type Folder, loadCopying } from '../copies/index.ts';
import { loadIgnoreRules } from '../undo/index.ts';

export type Leaf = Extract<Entry, { kind: 'file' | 'link' }>;

/** A folder's contents, sorted by what becomes of them. Paths are relative to its top. */
export interface Survey {
  /** Without the ignored folders. */
  tree: Folder;
  /** The project's own files and links. */
  own: Map<string, Leaf>;
  /** Ignored files that lie among those, such as `.env`. */
  ignored: Map<string, Leaf>;
  /** Dependencies and build output. */
  folders: Map<string, Folder>;
}

export interface SurveyOptions {
  env: Environment;
  signal: AbortSignal;
  /** Absolute. */
  excluded?: readonly string[];
}

/** The files that git tracks, and the folders that lead to them. */
async function trackedIn(top: string, { env, signal }: SurveyOptions): Promise<Set<string>> {
  const tracked = new Set<string>();
  if (!fs.existsSync(path.join(top, '.git'))) return tracked;
  const { stdout } = await runGit(top, ['ls-files', '-z'], { env, signal, maxBytes: 2 ** 28 });
  for (const file of stdout.split('\0'))
    for (let name = file; name && name !== '.' && !tracked.has(name); name = path.dirname(name)) tracked.add(name);
  return tracked;
}

export async function survey(top: string, options: SurveyOptions): Promise<Survey> {
  const { signal, excluded = [] } = options;
  const [{ scanTree, slices }, { IgnoreRules }] = await Promise.all([loadCopying(), loadIgnoreRules()]);
  const [{ tree }, tracked] = await Promise.all([
    scanTree(top, { excluded: new Set(excluded), maxBytes: Number.POSITIVE_INFINITY, signal }),
    trackedIn(top, options),
  ]);
  const found: Survey = { tree, own: new Map(), ignored: new Map(), folders: new Map() };
  const rules = new IgnoreRules();
  const pause = slices(signal);
  const queue: Array<[prefix: string, folder: Folder, inIgnored: boolean]> = [['', tree, false]];
  for (const [prefix, folder, inIgnored] of queue) {
    // The top counts as a repository's, so that no rule from above it applies.
    const inside = [...folder.children.keys(), ...(prefix ? [] : ['.git'])].map((base) => path.join(top, prefix, base));
    rules.enter(path.resolve(top, prefix), inside);
    for (const [base, entry] of folder.children) {
      if (entry.kind === 'own') continue;
      const [name, isFolder] = [prefix + base, entry.kind === 'folder'];
      const ignored =
        inIgnored || (entry.kind === 'folder' && Boolean(entry.holds)) || rules.ignores(path.join(top, name), isFolder);
      const apart = ignored && !tracked.has(name);
      if (entry.kind !== 'folder') found[apart ? 'ignored' : 'own'].set(name, entry);
      else if (apart) {
        found.folders.set(name, entry);
        folder.children.delete(base);
      } else queue.push([`${name}/`, entry, ignored]);
    }
    await pause();
  }
  return found;
}

/** Every file and link below a folder. */
export function* leavesOf(folder: Folder, prefix: string = ''): Generator<[string, Leaf]> {
  for (const [name, entry] of folder.children) {
    if (entry.kind === 'folder') yield* leavesOf(entry, `${prefix}${name}/`);
    else if (entry.kind !== 'own') yield [prefix + name, entry];
  }
}

/** The same for as long as the entry is. */
export function stampOf(leaf: Leaf): string {
  return leaf.kind === 'file' ? leaf.stamp : `link ${leaf.target}`;
}
