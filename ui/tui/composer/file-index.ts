import { setImmediate } from 'node:timers/promises';
import { fuzzyFilter, type Match } from './fuzzy.ts';

/** Scoring is the slow part, so a cheap scan picks this many paths of each kind for it. */
const CANDIDATES = 150;
const FILES_PER_SLICE = 5000;

interface IndexedPath {
  path: string;
  lower: string;
  nameStart: number;
}

/** Files and their folders, shortest first. A folder ends with a slash. */
export type FileIndex = readonly IndexedPath[];

/** Works in slices, so that keys are still answered while a large project is indexed. */
export async function indexFiles(files: readonly string[]): Promise<FileIndex> {
  const byLength: IndexedPath[][] = [];
  const folders = new Set<string>();
  const add = (path: string): void => {
    const nameStart = path.lastIndexOf('/', path.length - 2) + 1;
    const peers = byLength[path.length] ?? [];
    byLength[path.length] = peers;
    peers.push({ path, lower: path.toLowerCase(), nameStart });
    const folder = path.slice(0, nameStart);
    if (folder === '' || folder === path || folders.has(folder)) return;
    folders.add(folder);
    add(folder);
  };
  for (let start = 0; start < files.length; start += FILES_PER_SLICE) {
    files.slice(start, start + FILES_PER_SLICE).forEach(add);
    await setImmediate();
  }
  return byLength.flat();
}

function holdsInOrder(text: string, query: string, from: number): boolean {
  let at = from - 1;
  for (let index = 0; index < query.length; index++) {
    at = text.indexOf(query.charAt(index), at + 1);
    if (at < 0) return false;
  }
  return true;
}

const lastSearches = new WeakMap<FileIndex, { wanted: string; found: FileIndex }>();

/** The entries that hold the query's characters in order. One more letter can only narrow the last search. */
function holding(index: FileIndex, wanted: string): FileIndex {
  const last = lastSearches.get(index);
  const among = last && wanted.startsWith(last.wanted) ? last.found : index;
  const found = among.filter(({ lower }) => holdsInOrder(lower, wanted, 0));
  lastSearches.set(index, { wanted, found });
  return found;
}

function childrenOf(index: FileIndex, folder: string): string[] {
  const paths = index
    .filter(({ path, nameStart }) => nameStart === folder.length && path.startsWith(folder))
    .map(({ path }) => path);
  const isHidden = (path: string): number => Number(path[folder.length] === '.');
  return paths.slice(0, CANDIDATES).sort((a, b) => isHidden(a) - isHidden(b) || (a < b ? -1 : 1));
}

/** What a folder holds when the query is one (or empty); else the best matches, those in a file's own name first. */
export function searchFiles(index: FileIndex, query: string): Match<string>[] {
  const children = query === '' || query.endsWith('/') ? childrenOf(index, query) : [];
  if (children.length > 0) return children.map((item) => ({ item, indexes: [] }));
  const wanted = query.toLowerCase();
  const tiers: [inName: string[], inPath: string[], acrossName: string[], acrossPath: string[]] = [[], [], [], []];
  for (const { path, lower, nameStart } of holding(index, wanted)) {
    const whole = lower.includes(wanted);
    const inName = whole ? lower.includes(wanted, nameStart) : holdsInOrder(lower, wanted, nameStart);
    const tier = tiers[(whole ? 0 : 2) + (inName ? 0 : 1)];
    if (tier && tier.length < CANDIDATES) tier.push(path);
    if (tiers[0].length === CANDIDATES) break;
  }
  return tiers.flatMap((paths) => fuzzyFilter(query, paths, (path) => path)).slice(0, CANDIDATES);
}
