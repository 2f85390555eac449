import { basename, dirname } from 'node:path';
import { type Change, same, type Version } from '../store/version.ts';
import {
  type Difference,
  differences,
  type FileRecord,
  isFolder,
  type Snapshot,
  sameIdentity,
  sameStamp,
} from './snapshot.ts';

/** Whether the second walk could not look where the path was. */
function isHidden(file: string, after: Snapshot): boolean {
  for (let folder = dirname(file); ; folder = dirname(folder)) {
    const entry = after.get(folder);
    if (entry) {
      const why = entry.version.kind === 'unsaved' ? entry.version.why : entry.partial?.why;
      return why === 'unreadable';
    }
    if (folder === '/') return false;
  }
}

/** A folder of which nothing was seen cannot be brought back or taken away. */
function versionOf(entry: FileRecord | undefined): Version | undefined {
  const { partial } = entry ?? {};
  return partial?.names.length === 0 ? { kind: 'unsaved', why: partial.why, folder: true } : entry?.version;
}

function changeAt(path: string, old: FileRecord | undefined, now: FileRecord | undefined): Change | undefined {
  if (old && now && old.version.kind === 'folder' && now.version.kind === 'folder') {
    if (!same(old.version, now.version)) return { path, before: old.version, after: now.version };
    const why = now.partial?.why;
    if (!why || sameStamp(old, now)) return undefined;
    return { path, before: { kind: 'unsaved', why, folder: true }, after: { kind: 'unsaved', why, folder: true } };
  }
  const [before, after] = [versionOf(old), versionOf(now)];
  if (same(before, after)) return undefined;
  if (old && now && after?.kind === 'unsaved' && sameStamp(old, now)) return undefined;
  return { path, before, after };
}

function stayed(old?: FileRecord, now?: FileRecord): boolean {
  return Boolean(old && now && sameIdentity(old, now));
}

/**
 * A folder's move stands for all that is in it. So it counts as none where another folder has taken its path, or it
 * another's, around something that is still where it was.
 */
function dropHollowMoves(moves: Map<string, string>, before: Snapshot, after: Snapshot): void {
  const ends = [...moves].flat().filter((path) => before.folders.has(path) && after.folders.has(path));
  if (ends.length === 0) return;
  const inside = [...after.folders, ...ends.flatMap((folder) => [...(after.groups.get(folder) ?? [])])];
  const holders = new Set(inside.flatMap(([path, now]) => (stayed(before.get(path), now) ? [dirname(path)] : [])));
  for (const [to, from] of moves) if (holders.has(to) || holders.has(from)) moves.delete(to);
}

/** For each path to which a file or folder has come, the path that it has left. */
function movesBetween(before: Snapshot, found: readonly Difference[]): Map<string, string> {
  const departed = new Map<number, Array<[string, FileRecord]>>();
  for (const [path, now] of found) {
    const old = before.get(path);
    if (old && !stayed(old, now) && !departed.get(old.ino)?.push([path, old])) departed.set(old.ino, [[path, old]]);
  }
  const moves = new Map<string, string>();
  for (const [path, now] of found) {
    const names = now && !stayed(before.get(path), now) ? (departed.get(now.ino) ?? []) : [];
    // Of a file's several names, the one that is spelt alike has most likely come with its folder.
    const alike = names.findIndex(([name]) => basename(name) === basename(path));
    const [source, old] = names[Math.max(alike, 0)] ?? [];
    if (!source || !stayed(old, now)) continue;
    names.splice(Math.max(alike, 0), 1);
    moves.set(path, source);
  }
  return moves;
}

/** Notes the names that have become, or have ceased to be, hard links. */
function noteLinks(
  changes: Map<string, Change>,
  found: readonly Difference[],
  before: Snapshot,
  after: Snapshot,
): void {
  // Making or removing one name moves the times of all the others, so they are among the differences.
  const names = new Map<number, string[]>();
  for (const [path] of found) {
    const old = before.get(path);
    if (old?.linked && !names.get(old.ino)?.push(path)) names.set(old.ino, [path]);
  }
  const twins = new Map(
    [...names].map(([ino, all]) => [ino, all.find((name) => after.get(name)?.ino === ino) ?? all[0]]),
  );
  const sources = new Set([...changes.values()].map(({ from }) => from));
  for (const [path, now] of found) {
    const old = before.get(path);
    if (old?.ino === now?.ino) continue;
    const change = changes.get(path) ?? { path, before: versionOf(old), after: versionOf(now) };
    if (now?.linked && now.version.kind === 'file' && !change.from) changes.set(path, { ...change, relinked: true });
    const twin = old?.linked && !sources.has(path) ? twins.get(old.ino) : undefined;
    const listed = changes.get(path);
    if (listed && twin && twin !== path) listed.twin = twin;
  }
}

/** What changed between two snapshots of a pair. Both ends of a move are listed, even one that holds what it held. */
export function compare(before: Snapshot, after: Snapshot): Change[] {
  const changes = new Map<string, Change>();
  const seen = differences(before, after).filter(([path, now]) => {
    if (now || !isHidden(path, after)) return true;
    // What lies just inside a locked folder stands for all that can no longer be seen.
    const { version } = before.get(path) ?? {};
    const unseen: Version = { kind: 'unsaved', why: 'unreadable', folder: version?.kind === 'folder' };
    if (after.has(dirname(path))) changes.set(path, { path, before: version, after: unseen });
    return false;
  });
  for (const [path, now] of seen) {
    const change = changeAt(path, before.get(path), now);
    if (change) changes.set(path, change);
  }
  const whole = (path: string): Change => ({
    path,
    before: versionOf(before.get(path)),
    after: versionOf(after.get(path)),
  });
  const moves = movesBetween(before, seen);
  dropHollowMoves(moves, before, after);
  for (const from of moves.values()) changes.set(from, whole(from));
  for (const [path, from] of moves) {
    const [old, now] = [before.get(from), after.get(path)];
    const opaque = [old, now].some((entry) => versionOf(entry)?.kind === 'unsaved');
    const intact = opaque && old?.size === now?.size && old?.mtime === now?.mtime;
    changes.set(path, { ...whole(path), from, ...(intact && { intact }) });
  }
  noteLinks(changes, seen, before, after);
  return [...changes.values()];
}

/** The files that differ between two walks that read nothing. */
export function touchedFiles(before: Snapshot, after: Snapshot): string[] {
  return differences(before, after).flatMap(([path, now]) => {
    const old = before.get(path);
    const entry = now ?? old;
    return (entry && isFolder(entry)) || (old && now && sameStamp(old, now)) ? [] : [path];
  });
}
