import fs from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf } from '../../protocol/errors.ts';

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

export function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder).filter((name) => !name.startsWith('.'));
  } catch {
    return [];
  }
}

function reasonFor(error: unknown): string {
  if (codeOf(error) === 'ELOOP') return 'It is a link that leads into a loop.';
  return codeOf(error) === 'ENOENT' ? 'It is a link to something that is missing.' : messageOf(error);
}

/**
 * Loads what is in each folder; a later folder shadows an earlier one by name. `load` returns undefined for
 * an entry of another kind, and throws for a broken one. An entry that links lead to twice is loaded once.
 */
export function readFolders<Item extends { name: string }>(
  folders: SourceFolder[],
  load: (entry: string, source: Source) => Item | undefined,
  builtIn: Item[] = [],
): Catalogue<Item> {
  const items = new Map<string, Item>();
  const problems: Catalogue<Item>['problems'] = [];
  const visited = new Set<string>();
  for (const { source, folder } of folders.toReversed()) {
    for (const entry of namesIn(folder).map((name) => path.join(folder, name))) {
      try {
        const real = fs.realpathSync(entry);
        const item = visited.has(real) ? undefined : load(entry, source);
        visited.add(real);
        if (item && !items.has(item.name)) items.set(item.name, item);
      } catch (error) {
        problems.push({ path: entry, source, reason: reasonFor(error) });
      }
    }
  }
  for (const item of builtIn) if (!items.has(item.name)) items.set(item.name, item);
  return { items: [...items.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), problems };
}
