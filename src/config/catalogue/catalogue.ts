import fs from 'node:fs';
import path from 'node:path';
import { visibleNamesIn } from '../../platform/fs/entries.ts';
import { CairnError, codeOf, messageOf } from '../../protocol/errors.ts';

const MAX_GROUPS = 4;
const MAX_ENTRIES = 5000;

export type Source = 'built-in' | 'user' | 'project';

/** A folder of skills, profiles, commands or lessons. */
export interface SourceFolder {
  source: Source;
  folder: string;
}

export interface Catalogue<Item> {
  /** By name. */
  items: Item[];
  /** What could not be loaded, and why. */
  problems: Array<{ path: string; source: Source; reason: string }>;
}

function reasonFor(error: unknown): string {
  if (codeOf(error) === 'ELOOP') return 'It is a link that leads into a loop.';
  return codeOf(error) === 'ENOENT' ? 'It is a link to something that is missing.' : messageOf(error);
}

/** What a loader returns for a folder that only groups others. */
export const GROUP = Symbol('group');

/**
 * Loads what is in each folder; a later folder shadows an earlier one by name. `load` returns undefined for an entry of
 * another kind, and throws for a broken one. `groups` are the folders that the entry lies in, below the source's own.
 * An entry that links lead to twice is loaded once.
 */
export function readFolders<Item extends { name: string }>(
  folders: SourceFolder[],
  load: (entry: string, source: Source, groups: string[]) => Item | typeof GROUP | undefined,
  builtIn: Item[] = [],
): Catalogue<Item> {
  const items = new Map<string, Item>();
  const problems: Catalogue<Item>['problems'] = [];
  const visited = new Set<string>();
  for (const { source, folder } of folders.toReversed()) {
    const own = new Map<string, string>();
    // Breadth first, so that what lies nearer the top keeps its name.
    const queue = visibleNamesIn(folder).map((name) => [name]);
    for (const names of queue) {
      const entry = path.join(folder, ...names);
      try {
        const real = fs.realpathSync(entry);
        const item = visited.has(real) ? undefined : load(entry, source, names.slice(0, -1));
        visited.add(real);
        if (item === GROUP) {
          if (names.length > MAX_GROUPS || queue.length > MAX_ENTRIES)
            throw new CairnError(`Only ${MAX_GROUPS} levels of subfolders, and ${MAX_ENTRIES} entries, are read.`);
          queue.push(
            ...visibleNamesIn(entry)
              .filter((name) => name !== 'node_modules')
              .map((name) => [...names, name]),
          );
        } else if (item) {
          if (own.has(item.name)) throw new CairnError(`${own.get(item.name)} has the same name. Rename one of them.`);
          own.set(item.name, entry);
          if (!items.has(item.name)) items.set(item.name, item);
        }
      } catch (error) {
        problems.push({ path: entry, source, reason: reasonFor(error) });
      }
    }
  }
  for (const item of builtIn) if (!items.has(item.name)) items.set(item.name, item);
  return { items: [...items.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), problems };
}
