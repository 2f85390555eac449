import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { codeOf } from '../../../protocol/errors.ts';
import { isDatabaseNow, isWholePages, membersOf, statsOf } from '../sqlite/members.ts';
import type { GapReason, Limits, Version } from '../store/version.ts';
import type { IgnoreRules } from './ignore-rules.ts';
import { type Listing, type Listings, listingOf } from './listings.ts';
import type { Pace } from './pace.ts';
import type { FileRecord, Snapshot } from './snapshot.ts';
import { Spelling } from './spelling.ts';
import type { Tracked } from './tracked.ts';

/** An ignored file up to this size, such as `.env`, is covered all the same. */
const SMALL_IGNORED_BYTES = 1024 * 1024;
/** Asking the system about many files in a row, and only then sorting the answers, is the quicker order. */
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
  /** `known` is the first of a pair: cover what it covered, and spend the budgets only on what is new. */
  second?: boolean;
  pace: Pace;
}

export interface Walked {
  snapshot: Snapshot;
  /** The files that have no hash yet. */
  unread: Map<string, fs.Stats>;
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
  };
}

function unsaved(why: GapReason, stats?: fs.Stats): FileRecord {
  return entryOf({ kind: 'unsaved', why, folder: stats?.isDirectory() ?? false }, stats);
}

function unmoved(entry: FileRecord, stats: fs.Stats): boolean {
  const { size, mtime, ctime, ino } = entry;
  return ctime === stats.ctimeMs && mtime === stats.mtimeMs && size === stats.size && ino === stats.ino;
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

class Walk {
  private readonly options: WalkOptions;
  private readonly snapshot: Snapshot = new Map();
  private readonly unread = new Map<string, fs.Stats>();
  private readonly folders: Folder[] = [];
  /** Covered only if git tracks them. */
  private readonly bulky: Array<[string, fs.Stats]> = [];
  private filesLeft: number;
  private bytesLeft: number;

  constructor(options: WalkOptions) {
    this.options = options;
    this.filesLeft = options.limits.files;
    // The other half is for the history of changes.
    this.bytesLeft = options.limits.diskBytes / 2;
  }

  async run(): Promise<Walked> {
    const { starts, own, pace, ignoring } = this.options;
    const spelling = new Spelling();
    this.visit(
      starts.filter((start) => ignoring || spelling.isExact(start)),
      false,
    );
    for (const folder of this.folders) {
      const { paths, ignored } = await this.open(folder);
      for (let at = 0; at < paths.length; at += BATCH) {
        this.visit(
          paths.slice(at, at + BATCH).filter((file) => !own.has(file)),
          ignored,
        );
        if (pace.due) await pace.rest();
      }
    }
    for (const [file, stats] of this.bulky) {
      if (await ignoring?.tracked.has(file)) this.addFile(file, stats, this.options.known?.get(file));
      else this.snapshot.set(file, unsaved('ignored', stats));
    }
    return { snapshot: this.snapshot, unread: this.unread };
  }

  private visit(files: readonly string[], ignored: boolean): void {
    const found = files.map((file) => this.stat(file));
    files.forEach((file, index) => {
      const stats = found[index];
      try {
        if (stats) this.add(file, stats, ignored);
      } catch (error) {
        this.fail(file, error);
      }
    });
  }

  private stat(file: string): fs.Stats | undefined {
    try {
      const stats = fs.lstatSync(file, QUIETLY);
      // A name that is not UTF-8 is listed with a replacement character, under which it cannot be found.
      if (!stats && file.includes('\ufffd')) this.snapshot.set(file, unsaved('unreadable'));
      return stats;
    } catch (error) {
      this.fail(file, error);
      return undefined;
    }
  }

  private fail(file: string, error: unknown): void {
    if (codeOf(error) !== 'ENOTDIR' && codeOf(error) !== 'ENOENT') this.snapshot.set(file, unsaved('unreadable'));
  }

  private add(file: string, stats: fs.Stats, ignored: boolean): void {
    const { known, second, limits, ignoring } = this.options;
    const old = known?.get(file);
    const settled = second ? old : undefined;
    if (!settled) this.filesLeft -= 1;
    if (file.endsWith('/.git') || (!ignoring && file.includes('/.git/')))
      this.snapshot.set(file, unsaved('git', stats));
    else if (settled?.version.kind === 'unsaved') this.snapshot.set(file, unsaved(settled.version.why, stats));
    else if (stats.isDirectory()) this.folders.push({ path: file, stats, ignored });
    else if (stats.isSymbolicLink()) this.snapshot.set(file, entryOf(linkVersion(file), stats));
    else if (!stats.isFile()) this.snapshot.set(file, unsaved('special', stats));
    else if (stats.size > limits.fileBytes) this.snapshot.set(file, unsaved('large', stats));
    else if (!settled && stats.size > SMALL_IGNORED_BYTES && ignoring?.rules.ignores(file, false))
      this.bulky.push([file, stats]);
    else this.addFile(file, stats, old);
  }

  private addFile(file: string, stats: fs.Stats, old: FileRecord | undefined): void {
    if (!(this.options.second && old)) {
      if (stats.size > this.bytesLeft) {
        this.snapshot.set(file, unsaved('budget', stats));
        return;
      }
      this.bytesLeft -= stats.size;
    }
    const reusable = old?.version.kind === 'file' && !old.unsettled && unmoved(old, stats);
    this.snapshot.set(file, reusable ? old : entryOf({ kind: 'file', mode: stats.mode & 0o7777, hash: '' }, stats));
    if (!reusable) this.unread.set(file, stats);
  }

  /** Records a folder, and says which of its paths to look at. */
  private async open(folder: Folder): Promise<{ paths: string[]; ignored: boolean }> {
    const { path, stats } = folder;
    const old = this.options.known?.get(path);
    const {
      names,
      paths = listingOf(path, names).paths,
      why,
    } = await this.list(folder, this.options.second ? old : undefined);
    const entry = entryOf({ kind: 'folder', mode: stats.mode & 0o7777 }, stats);
    if (why) entry.partial = { why, names };
    const reusable = old?.version.kind === 'folder' && !why && !old.partial && unmoved(old, stats);
    this.snapshot.set(path, reusable ? old : entry);
    return { paths, ignored: why === 'ignored' };
  }

  private async list(
    folder: Folder,
    first: FileRecord | undefined,
  ): Promise<{ names: string[]; paths?: string[]; why?: GapReason }> {
    const { ignoring, second, starts, known, listings } = this.options;
    const { path, stats } = folder;
    if (first?.partial) return first.partial;
    const decided = first?.version.kind === 'folder' || starts.includes(path);
    if (ignoring && !decided && (folder.ignored || ignoring.rules.ignores(path, true)))
      return { why: 'ignored', names: second ? [] : withSideFiles(path, await ignoring.tracked.namesIn(path)) };
    let listing: Listing;
    try {
      if ((stats.mode & 0o111) !== 0o111) fs.accessSync(path, fs.constants.X_OK);
      listing = listings.read(path, stats);
    } catch {
      return { why: 'unreadable', names: [] };
    }
    const { names } = listing;
    if (!second) ignoring?.rules.enter(path, names);
    if (names.length <= this.filesLeft) return listing;
    let room = this.filesLeft;
    const fitting = names.filter((name) => (second && known?.has(`${path}/${name}`)) || room-- > 0);
    return fitting.length === names.length ? listing : { why: 'budget', names: fitting };
  }
}
