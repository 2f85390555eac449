import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { statsOf } from '../../../platform/fs/entries.ts';
import { codeOf } from '../../../protocol/errors.ts';
import { isDatabaseNow, isWholePages, membersOf } from '../sqlite/members.ts';
import type { GapReason, Limits, Version } from '../store/version.ts';
import type { IgnoreRules } from './ignore-rules.ts';
import { type Listings, pathsIn } from './listings.ts';
import type { Pace } from './pace.ts';
import { type FileRecord, type Group, Snapshot, sameIdentity, sameStamp } from './snapshot.ts';
import { Spelling } from './spelling.ts';
import type { Tracked } from './tracked.ts';

/** An ignored file up to this size, such as `.env`, is covered all the same. */
const SMALL_IGNORED_BYTES = 1024 * 1024;
/** The clock is read once for this many paths. */
const BATCH = 64;
const QUIETLY = { throwIfNoEntry: false };

export interface WalkOptions {
  starts: readonly string[];
  limits: Limits;
  listings: Listings;
  /** Cairn's own files, which are passed over. */
  own: ReadonlySet<string>;
  /** Without them nothing is ignored. */
  ignoring?: { rules: IgnoreRules; tracked: Tracked };
  /** An earlier snapshot, whose entries are reused where their size, times and inode have not moved. */
  known?: Snapshot;
  /** What `known` covered stays covered, whatever the ignore rules have come to say. */
  keep?: boolean;
  /** `known` is the first of a pair: cover what it covered, and spend the budgets only on what is new. */
  second?: boolean;
  pace: Pace;
}

export interface Walked {
  snapshot: Snapshot;
  /** The files that have no hash yet. */
  unread: string[];
}

/** Finds what is at and under each start, shallowest first, without reading a file or following a link. */
export function walk(options: WalkOptions): Promise<Walked> {
  return new Walk(options).run();
}

function entryOf(version: Version, stats?: fs.Stats): FileRecord {
  return {
    version,
    size: stats?.size ?? 0,
    mtime: stats?.mtimeMs ?? 0,
    ctime: stats?.ctimeMs ?? 0,
    ino: stats?.ino ?? 0,
    born: stats?.birthtimeMs ?? 0,
    linked: (stats?.isFile() && stats.nlink > 1) || undefined,
    unsettled: undefined,
  };
}

function unsaved(why: GapReason, stats?: fs.Stats): FileRecord {
  return entryOf({ kind: 'unsaved', why, folder: stats?.isDirectory() ?? false }, stats);
}

function unmoved(entry: FileRecord, stats: fs.Stats): boolean {
  const { size, mtime, ctime, ino } = entry;
  return ctime === stats.ctimeMs && mtime === stats.mtimeMs && size === stats.size && ino === stats.ino;
}

function isReusable(old: FileRecord | undefined, stats: fs.Stats): old is FileRecord {
  return old !== undefined && old.version.kind === 'file' && !old.unsettled && unmoved(old, stats);
}

export function linkVersion(file: string): Version {
  const target = fs.readlinkSync(file, 'buffer');
  return isUtf8(target) ? { kind: 'link', target: String(target) } : { kind: 'unsaved', why: 'special', folder: false };
}

/** Git may track a database in an ignored folder, but hardly its side files. */
function withSideFiles(folder: string, names: string[]): string[] {
  const isDatabase = (path: string): boolean => isWholePages(statsOf(path)?.size ?? 0) && isDatabaseNow(path);
  return [...new Set(names.flatMap((name) => (isDatabase(`${folder}/${name}`) ? membersOf(name) : name)))];
}

interface Folder {
  path: string;
  stats: fs.Stats;
  /** It lies in an ignored folder. */
  ignored: boolean;
}

/** The paths to look at in a folder, with the reason if there are others. */
interface Contents {
  paths: string[];
  why?: GapReason;
}

class Walk {
  private readonly options: WalkOptions;
  private readonly snapshot = new Snapshot();
  private readonly unread: string[] = [];
  private folders: Folder[] = [];
  /** Covered only if git tracks them. */
  private readonly bulky: Array<[string, fs.Stats]> = [];
  private knownFolders?: Map<number, FileRecord>;
  private filesLeft: number;
  private bytesLeft: number;

  constructor(options: WalkOptions) {
    this.options = options;
    this.filesLeft = options.limits.files;
    // The other half is for the history of changes.
    this.bytesLeft = options.limits.diskBytes / 2;
  }

  async run(): Promise<Walked> {
    const { starts, pace, ignoring, known } = this.options;
    const spelling = new Spelling();
    for (const start of starts.filter((path) => ignoring || spelling.isExact(path)))
      this.visit(start, this.stat(start), false);
    while (this.folders.length > 0) {
      const level = this.folders.reverse();
      this.folders = [];
      for (let folder = level.pop(); folder; folder = level.pop()) {
        const first = this.firstSight(folder);
        const { paths, why } = this.isIgnored(folder, first) ? await this.trackedIn(folder) : this.list(folder, first);
        this.addFolder(folder, paths, why);
        const group = known?.groups.get(folder.path);
        const unchanged: string[] = [];
        for (let at = 0; at < paths.length; at += BATCH) {
          this.sift(paths.slice(at, at + BATCH), group, unchanged, why === 'ignored');
          if (pace.due) await pace.rest();
        }
        if (group) this.reuse(folder.path, group, unchanged);
      }
    }
    for (const [file, stats] of this.bulky) {
      if (await ignoring?.tracked.has(file)) this.addFile(file, stats, known?.get(file));
      else this.put(file, unsaved('ignored', stats));
    }
    return { snapshot: this.snapshot, unread: this.unread };
  }

  /** Nearly every file is as it was, and costs no more than asking the system about it. */
  private sift(files: readonly string[], group: Group | undefined, unchanged: string[], ignored: boolean): void {
    const { second, limits } = this.options;
    const small = Math.min(SMALL_IGNORED_BYTES, limits.fileBytes);
    for (const file of files) {
      const stats = this.stat(file);
      if (!stats || !isReusable(group?.get(file), stats)) this.visit(file, stats, ignored);
      else if (second) unchanged.push(file);
      else if (stats.size > small || stats.size > this.bytesLeft) this.visit(file, stats, ignored);
      else {
        this.filesLeft -= 1;
        this.bytesLeft -= stats.size;
        unchanged.push(file);
      }
    }
  }

  private reuse(folder: string, group: Group, unchanged: readonly string[]): void {
    const others = [...(this.snapshot.groups.get(folder) ?? [])];
    if (unchanged.length + others.length === group.size && others.every(([path, entry]) => group.get(path) === entry))
      this.snapshot.share(folder, group);
    else for (const file of unchanged) this.snapshot.set(file, group.get(file) ?? unsaved('unreadable'));
  }

  private visit(file: string, stats: fs.Stats | undefined, ignored: boolean): void {
    try {
      if (stats && !this.options.own.has(file)) this.add(file, stats, ignored);
    } catch (error) {
      this.fail(file, error);
    }
  }

  private stat(file: string): fs.Stats | undefined {
    try {
      const stats = fs.lstatSync(file, QUIETLY);
      // A name that is not UTF-8 is listed with a replacement character, under which it cannot be found.
      if (!stats && file.includes('\ufffd')) this.put(file, unsaved('unreadable'));
      return stats;
    } catch (error) {
      this.fail(file, error);
      return undefined;
    }
  }

  private fail(file: string, error: unknown): void {
    if (codeOf(error) !== 'ENOTDIR' && codeOf(error) !== 'ENOENT') this.put(file, unsaved('unreadable'));
  }

  /** Keeps the earlier entry where the new one says the same. */
  private put(path: string, entry: FileRecord): void {
    const old = this.options.known?.get(path);
    const text = ({ version, partial }: FileRecord): string => JSON.stringify([version, partial]);
    this.snapshot.set(path, old && sameStamp(old, entry) && text(old) === text(entry) ? old : entry);
  }

  private add(file: string, stats: fs.Stats, ignored: boolean): void {
    const { known, second, keep, limits, ignoring } = this.options;
    const old = known?.get(file);
    const settled = second ? old : undefined;
    const covered = (second || keep) && old?.version.kind === 'file';
    if (!settled) this.filesLeft -= 1;
    if (file.endsWith('/.git') || (!ignoring && file.includes('/.git/'))) this.put(file, unsaved('git', stats));
    else if (settled?.version.kind === 'unsaved' && settled.ino === stats.ino)
      this.put(file, unsaved(settled.version.why, stats));
    else if (stats.isDirectory()) this.folders.push({ path: file, stats, ignored });
    else if (stats.isSymbolicLink()) this.put(file, entryOf(linkVersion(file), stats));
    else if (!stats.isFile()) this.put(file, unsaved('special', stats));
    else if (stats.size > limits.fileBytes) this.put(file, unsaved('large', stats));
    else if (!covered && stats.size > SMALL_IGNORED_BYTES && ignoring?.rules.ignores(file, false))
      this.bulky.push([file, stats]);
    else this.addFile(file, stats, old);
  }

  private addFile(file: string, stats: fs.Stats, old: FileRecord | undefined): void {
    if (!(this.options.second && old)) {
      if (stats.size > this.bytesLeft) {
        this.put(file, unsaved('budget', stats));
        return;
      }
      this.bytesLeft -= stats.size;
    }
    const reusable = isReusable(old, stats);
    this.snapshot.set(file, reusable ? old : entryOf({ kind: 'file', mode: stats.mode & 0o7777, hash: '' }, stats));
    if (!reusable) this.unread.push(file);
  }

  private addFolder({ path, stats }: Folder, paths: readonly string[], why: GapReason | undefined): void {
    const old = this.options.known?.folders.get(path);
    if (old && !why && !old.partial && unmoved(old, stats)) this.snapshot.set(path, old);
    else {
      const entry = entryOf({ kind: 'folder', mode: stats.mode & 0o7777 }, stats);
      this.put(path, why ? { ...entry, partial: { why, names: paths.map((each) => basename(each)) } } : entry);
    }
  }

  /** A folder as the first walk of a pair saw it, under whatever name: it is covered just as far as it was then. */
  private firstSight({ path, stats }: Folder): FileRecord | undefined {
    const { known, second } = this.options;
    if (!second || !known) return undefined;
    const here = known.folders.get(path);
    if (here?.ino === stats.ino) return here;
    this.knownFolders ??= new Map([...known.folders.values()].map((entry) => [entry.ino, entry]));
    const moved = this.knownFolders.get(stats.ino);
    return moved && sameIdentity(moved, unsaved('ignored', stats)) ? moved : here;
  }

  private isIgnored({ path, ignored }: Folder, first: FileRecord | undefined): boolean {
    const { ignoring, starts, keep, known } = this.options;
    if (!ignoring || first || starts.includes(path)) return false;
    const kept = keep ? known?.folders.get(path) : undefined;
    if (kept && kept.partial?.why !== 'ignored') return false;
    if (ignored || !ignoring.rules.ignores(path, true)) return ignored;
    // A folder that is covered in spite of the rules covers its new folders too.
    return Boolean(kept) || starts.includes(dirname(path)) || !ignoring.rules.ignores(dirname(path), true);
  }

  private async trackedIn({ path }: Folder): Promise<Contents> {
    const { ignoring, second, keep, known } = this.options;
    if (second || !ignoring) return { why: 'ignored', paths: [] };
    const kept = (keep && known?.folders.get(path)?.partial?.names) || [];
    return {
      why: 'ignored',
      paths: pathsIn(path, withSideFiles(path, [...(await ignoring.tracked.namesIn(path)), ...kept])),
    };
  }

  private list({ path, stats }: Folder, first: FileRecord | undefined): Contents {
    const { ignoring, second, known, listings } = this.options;
    if (first?.partial) return { why: first.partial.why, paths: pathsIn(path, first.partial.names) };
    let paths: string[];
    try {
      if ((stats.mode & 0o111) !== 0o111) fs.accessSync(path, fs.constants.X_OK);
      paths = listings.read(path, stats);
    } catch {
      return { why: 'unreadable', paths: [] };
    }
    if (!second) ignoring?.rules.enter(path, paths);
    if (paths.length <= this.filesLeft) return { paths };
    let room = this.filesLeft;
    const fitting = paths.filter((each) => (second && known?.has(each)) || room-- > 0);
    return { why: fitting.length === paths.length ? undefined : 'budget', paths: fitting };
  }
}
