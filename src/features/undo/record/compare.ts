import type { Stats } from 'node:fs';
import { dirname } from 'node:path';
import { type Change, hashOf, same, type Version } from '../store/version.ts';
import { differences, type FileRecord, type Snapshot, sameStamp } from './snapshot.ts';
import type { Walked } from './walk.ts';

/** How far a file's birth time can lag behind the clock. */
const CLOCK_SLACK_MS = 50;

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

/** What changed between two snapshots of a pair. `began` is when the first was started. */
export function compare(before: Snapshot, { snapshot: after, unread }: Walked, began: number): Change[] {
  const changes = differences(before, after).flatMap(([path, now]): Change | Change[] => {
    const old = before.get(path);
    if (now || !isHidden(path, after)) return changeAt(path, old, now) ?? [];
    // What lies just inside a locked folder stands for all that can no longer be seen.
    const folder = old?.version.kind === 'folder';
    return after.has(dirname(path))
      ? { path, before: old?.version, after: { kind: 'unsaved', why: 'unreadable', folder } }
      : [];
  });
  const inodes = new Set(changes.map(({ path }) => before.get(path)?.ino));
  const hashes = new Set(changes.map((change) => hashOf(change.before)));
  // A file that is older than the call came from somewhere that is not covered, so this is its only copy.
  const movedIn = (change: Change, { birthtimeMs, nlink, ino }: Stats): boolean =>
    birthtimeMs > 0 &&
    birthtimeMs < began - CLOCK_SLACK_MS &&
    nlink === 1 &&
    !inodes.has(ino) &&
    !hashes.has(hashOf(change.after));

  return changes.map((change): Change => {
    const stats = unread.get(change.path);
    if (!stats) return change;
    if (!change.before && movedIn(change, stats))
      return { path: change.path, after: { kind: 'unsaved', why: 'moved-in', folder: false } };
    return stats.nlink > 1 && stats.ino !== before.get(change.path)?.ino ? { ...change, relinked: true } : change;
  });
}

/** The files that differ between two walks that read nothing. */
export function touchedFiles(before: Snapshot, after: Snapshot): string[] {
  return differences(before, after).flatMap(([path, now]) => {
    const old = before.get(path);
    const { version } = now ?? old ?? {};
    const folder = version?.kind === 'folder' || (version?.kind === 'unsaved' && version.folder);
    return folder || (old && now && sameStamp(old, now)) ? [] : [path];
  });
}
