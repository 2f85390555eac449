import fs from 'node:fs';
import { statsOf } from '../../../platform/fs/entries.ts';
import type { Blobs } from '../store/blobs.ts';
import type { Change, Version } from '../store/version.ts';

/** How each file of a database begins. A side file's own mark tells an encrypted, empty or missing database too. */
const MARKS: Record<string, RegExp> = {
  '': new RegExp(`^${Buffer.from('SQLite format 3\0').toString('hex')}`),
  '-journal': /^d9d505f920a163d7/,
  '-shm': /^(18e22d00|002de218)/,
  '-wal': /^377f068[23]/,
};
const MARK_BYTES = 16;
const SMALLEST_PAGE = 512;
const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;

/** The database, and then each side file that it can have. */
export function membersOf(database: string): string[] {
  return Object.keys(MARKS).map((suffix) => database + suffix);
}

/** The databases that a path could belong to, going by its name alone. */
export function candidatesFor(path: string): string[] {
  const stem = path.replace(/(?<=[^/])-(journal|shm|wal)$/, '');
  return stem === path ? [path] : [stem, path];
}

export function isWholePages(size: number): boolean {
  return size > 0 && size % SMALLEST_PAGE === 0;
}

/** Whether these bytes of a member show that it belongs to a database. */
export function hasMark(database: string, member: string, bytes: Buffer | undefined): boolean {
  return MARKS[member.slice(database.length)]?.test(bytes?.toString('hex', 0, MARK_BYTES) ?? '') ?? false;
}

/** A plain read, never a connection, which would roll a journal back or fold it in. */
function startOf(path: string): Buffer | undefined {
  if (!statsOf(path)?.isFile()) return undefined;
  try {
    const descriptor = fs.openSync(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    try {
      const start = Buffer.alloc(MARK_BYTES);
      return start.subarray(0, fs.readSync(descriptor, start));
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    return undefined;
  }
}

export function isDatabaseNow(database: string): boolean {
  return membersOf(database).some((member) => hasMark(database, member, startOf(member)));
}

/** Whether it is a database now, or was one on either side of these changes to its members. */
export function isDatabase(database: string, changes: readonly Change[], blobs: Blobs): boolean {
  const marked = (path: string, version: Version | undefined): boolean =>
    version?.kind === 'file' && hasMark(database, path, blobs.find(version.hash));
  return (
    isDatabaseNow(database) || changes.some(({ path, before, after }) => marked(path, before) || marked(path, after))
  );
}

/** The databases in one step's changes, which list every member, changed or not. Each has its own change first. */
export function databasesIn(changes: readonly Change[]): Map<string, Change[]> {
  const files = changes.filter(({ before, after }) => before?.kind !== 'folder' && after?.kind !== 'folder');
  const byPath = new Map(files.map((change) => [change.path, change]));
  const databases = new Map<string, Change[]>();
  for (const { path } of files.filter((change) => byPath.has(`${change.path}-wal`))) {
    const members = membersOf(path).map((member) => byPath.get(member));
    if (members.every((member) => member !== undefined)) databases.set(path, members);
  }
  return databases;
}

/** The paths that are wanted, and the rest of any database that one of them belongs to. */
export function wholeDatabases(changes: readonly Change[], wanted: (path: string) => boolean): Set<string> {
  const paths = new Set(changes.map(({ path }) => path).filter(wanted));
  for (const members of [...databasesIn(changes).keys()].map(membersOf))
    if (members.some((member) => paths.has(member))) for (const member of members) paths.add(member);
  return paths;
}
