import type { Gap, GapReason, Version } from '../store/version.ts';

/** One path as a walk found it. Snapshots share the entries that did not change, so none is altered once read. */
export interface FileRecord {
  /** A file's hash is empty until it has been read. */
  version: Version;
  size: number;
  mtime: number;
  ctime: number;
  ino: number;
  /** Its birth time, where the file system keeps one. */
  born?: number;
  /** A file that has other names too. */
  linked?: boolean;
  /** It changed so shortly before it was read that another change might not move its times. */
  unsettled?: boolean;
  /** A folder of which only these names were looked for. Nothing is known of the rest. */
  partial?: { why: GapReason; names: string[] };
}

/** What one folder holds besides folders, by absolute path. */
export type Group = ReadonlyMap<string, FileRecord>;

/** A path with its entry, or alone when it is gone. */
export type Difference = [path: string, entry?: FileRecord];

const NOTHING: Group = new Map();
const gapsOfGroup = new WeakMap<Group, Gap[]>();

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/')) || '/';

/**
 * Entries by absolute path. A path is proven absent when its folder is here, and was listed in full or searched for it.
 * Snapshots share the group of a folder in which no file changed, so comparing two takes a step a folder, not a file.
 */
export class Snapshot {
  readonly folders = new Map<string, FileRecord>();
  readonly groups = new Map<string, Group>();
  /** The groups that this snapshot made, and so may alter. */
  private readonly made = new Map<string, Map<string, FileRecord>>();

  get size(): number {
    let size = this.folders.size;
    for (const group of this.groups.values()) size += group.size;
    return size;
  }

  get(path: string): FileRecord | undefined {
    return this.folders.get(path) ?? this.groups.get(folderOf(path))?.get(path);
  }

  has(path: string): boolean {
    return this.get(path) !== undefined;
  }

  set(path: string, entry: FileRecord): void {
    if (entry.version.kind === 'folder') this.folders.set(path, entry);
    else this.writable(folderOf(path)).set(path, entry);
  }

  delete(path: string): void {
    if (!this.folders.delete(path) && this.has(path)) this.writable(folderOf(path)).delete(path);
  }

  /** Takes over another snapshot's group, in place of any of its own. */
  share(folder: string, group: Group): void {
    this.made.delete(folder);
    this.groups.set(folder, group);
  }

  *[Symbol.iterator](): Generator<[string, FileRecord]> {
    yield* this.folders;
    for (const group of this.groups.values()) yield* group;
  }

  *keys(): Generator<string> {
    for (const [path] of this) yield path;
  }

  private writable(folder: string): Map<string, FileRecord> {
    const group = this.made.get(folder) ?? new Map(this.groups.get(folder));
    this.made.set(folder, group);
    this.groups.set(folder, group);
    gapsOfGroup.delete(group);
    return group;
  }
}

export function isFolder({ version }: FileRecord): boolean {
  return version.kind === 'folder' || (version.kind === 'unsaved' && version.folder);
}

export function sameStamp(a: FileRecord, b: FileRecord): boolean {
  return a.size === b.size && a.mtime === b.mtime && a.ctime === b.ctime && a.ino === b.ino;
}

/** Whether two entries are one file or folder, whatever its name. An inode's number is soon given to another. */
export function sameIdentity(a: FileRecord, b: FileRecord): boolean {
  if (a.ino === 0 || a.ino !== b.ino || isFolder(a) !== isFolder(b)) return false;
  const unwritten = a.size === b.size && a.mtime === b.mtime;
  return a.born && b.born ? a.born === b.born || unwritten : isFolder(a) || unwritten;
}

/** A file system's clock ticks every few milliseconds, or on an old one every second or two. */
export function isUnsettled(ctime: number): boolean {
  return Date.now() - ctime < (ctime % 1000 === 0 ? 2500 : 50);
}

function gapsAmong(entries: Group): Gap[] {
  const gaps: Gap[] = [];
  entries.forEach(({ version, partial }, path) => {
    if (partial) gaps.push({ path, why: partial.why, folder: true });
    else if (version.kind === 'unsaved' && version.why !== 'git' && version.why !== 'special')
      gaps.push({ path, why: version.why, folder: version.folder });
  });
  return gaps;
}

export function gapsIn({ folders, groups }: Snapshot): Gap[] {
  const inGroups = [...groups.values()].flatMap((group) => {
    const gaps = gapsOfGroup.get(group) ?? gapsAmong(group);
    gapsOfGroup.set(group, gaps);
    return gaps;
  });
  return inGroups.concat(gapsAmong(folders));
}

export function differences(base: Snapshot, next: Snapshot): Difference[] {
  const found: Difference[] = [];
  const add = (old: Group, now: Group): void => {
    if (old === now) return;
    let shared = 0;
    now.forEach((entry, path) => {
      const was = old.get(path);
      if (was) shared += 1;
      if (was !== entry) found.push([path, entry]);
    });
    if (shared < old.size) for (const path of old.keys()) if (!now.has(path) && !next.has(path)) found.push([path]);
  };
  add(base.folders, next.folders);
  next.groups.forEach((group, folder) => {
    add(base.groups.get(folder) ?? NOTHING, group);
  });
  base.groups.forEach((group, folder) => {
    if (!next.groups.has(folder)) add(group, NOTHING);
  });
  return found;
}

export function withDifferences(base: Snapshot, found: readonly Difference[]): Snapshot {
  const next = new Snapshot();
  for (const [path, entry] of base.folders) next.folders.set(path, entry);
  for (const [folder, group] of base.groups) next.groups.set(folder, group);
  for (const [path, entry] of found) {
    next.delete(path);
    if (entry) next.set(path, entry);
  }
  return next;
}
