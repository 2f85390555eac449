import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { runProgram } from '../../platform/process/run-program.ts';
import { codeOf } from '../../protocol/errors.ts';
import { removeTree } from './folders.ts';
import { type Route, repointInstalled, repointLink } from './repoint.ts';
import { type Entry, type FileEntry, type Folder, slices } from './tree.ts';

const COPIES_AT_ONCE = 16;
const MAX_LISTING_BYTES = 256 * 1024 * 1024;
const COMPILED_NAME = /\.(o|obj|a|so|dylib|class|pyc)$/;
/** How programs and object files begin: ELF, and Mach-O in its two forms. */
const COMPILED_MAGIC = ['7f454c46', 'cffaedfe', 'cafebabe'];
const LONG_AGO = new Date('2000-01-01');

interface Write {
  name: string;
  entry: FileEntry;
  holds: Folder['holds'];
  /** It takes the place of other contents, from which something in the copy may have been built. */
  replaces: boolean;
}

/** A folder to arrange, with what its place is known to hold. */
type Pending = [place: string, folder: Folder, known: Folder | undefined, holds: Folder['holds']];

function isCompiled(file: string): boolean {
  if (COMPILED_NAME.test(file)) return true;
  const [head, descriptor] = [Buffer.alloc(4), fs.openSync(file, 'r')];
  fs.readSync(descriptor, head);
  fs.closeSync(descriptor);
  return COMPILED_MAGIC.includes(head.toString('hex'));
}

function isSame(held: Entry | undefined, entry: Entry): boolean {
  if (held?.kind === 'file') return entry.kind === 'file' && held.stamp === entry.stamp;
  return held?.kind === 'link' ? entry.kind === 'link' && held.target === entry.target : held?.kind === entry.kind;
}

/** Keeps a folder the same as a tree, by writing only what differs. It never links to a file, nor writes through a link. */
export class Mirror {
  readonly #route: Route;
  /** Is newer than all that the last update wrote. */
  readonly #marker: string;
  readonly #inodes = new Map<string, number>();
  #held?: Folder;

  constructor(route: Route, marker: string) {
    this.#route = route;
    this.#marker = marker;
  }

  /** Takes the tree while it is still being read, so as to look over the copy meanwhile. */
  async update(reading: Promise<Folder>, signal: AbortSignal): Promise<void> {
    const [tree, soiled] = await Promise.all([reading, this.#held && this.#soiled(signal)]);
    const held = soiled && this.#held;
    // If this stops half-way, nothing is known of the copy.
    this.#held = undefined;
    if (!held) await removeTree(this.#route.to);
    await this.#writeAll(await this.#arrange([['', tree, held, undefined]], soiled ?? new Set(), signal), signal);
    await this.#mark();
    this.#held = tree;
  }

  /** Copies folders to their places, such as `/node_modules`, which hold no file yet. It keeps no account of them. */
  async add(folders: ReadonlyArray<[place: string, folder: Folder]>, signal: AbortSignal): Promise<void> {
    const queue = folders.map(([place, folder]): Pending => [place, folder, undefined, folder.holds]);
    await this.#writeAll(await this.#arrange(queue, new Set(), signal), signal);
  }

  async #writeAll(writes: Write[], signal: AbortSignal): Promise<void> {
    const pending = writes.values();
    const writers = Array.from({ length: COPIES_AT_ONCE }, async () => {
      for (const write of pending) if (!signal.aborted) await this.#write(write);
    });
    for (const result of await Promise.allSettled(writers)) if (result.status === 'rejected') throw result.reason;
    signal.throwIfAborted();
  }

  /** What commands have changed in the copy since the last update; undefined when that cannot be told. */
  async #soiled(signal: AbortSignal): Promise<Set<string> | undefined> {
    const { to } = this.#route;
    const args = [to, '-cnewer', this.#marker, '-print0'];
    const { ok, stdout } = await runProgram('find', args, { signal, maxBytes: MAX_LISTING_BYTES });
    const paths = String(stdout).split('\0').slice(0, -1);
    return ok ? new Set(paths.map((path) => path.slice(to.length))) : undefined;
  }

  /** Waits for the file system's clock to tick, so that any later change is newer than the marker. */
  async #mark(): Promise<void> {
    const touch = (file: string): number => {
      fs.writeFileSync(file, '.');
      return fs.statSync(file).mtimeMs;
    };
    const marked = touch(this.#marker);
    while (touch(`${this.#marker}-clock`) === marked) await delay(2);
  }

  /** Makes the folders and links, removes what should not be there, and lists the files to write. */
  async #arrange(queue: Pending[], soiled: Set<string>, signal: AbortSignal): Promise<Write[]> {
    const { from, to } = this.#route;
    const pause = slices(signal);
    const writes: Write[] = [];
    const updating = queue.some(([, , known]) => known);
    for (const [place, folder, known, holds] of queue) {
      const held = this.#prepare(place, folder, known, soiled.has(place));
      const present = new Set(held && soiled.has(place) ? fs.readdirSync(to + place) : held?.children.keys());
      for (const name of present) if (!folder.children.has(name)) await removeTree(`${to}${place}/${name}`);
      for (const [base, entry] of folder.children) {
        const name = `${place}/${base}`;
        const old = held?.children.get(base);
        const same = isSame(old, entry);
        const sound = same && present.has(base) && (entry.kind === 'folder' || !soiled.has(name));
        if (!sound && present.has(base) && entry.kind !== 'own') await removeTree(to + name);
        if (entry.kind === 'folder')
          queue.push([name, entry, sound && old?.kind === 'folder' ? old : undefined, holds ?? entry.holds]);
        else if (sound) continue;
        else if (entry.kind === 'link') fs.symlinkSync(repointLink(from + name, entry.target, from), to + name);
        else if (entry.kind === 'file') writes.push({ name, entry, holds, replaces: updating && !same });
      }
      await pause();
    }
    return writes;
  }

  /** Sees that the folder is there. Returns what it is known to hold, if it is still the one that was made. */
  #prepare(place: string, folder: Folder, known: Folder | undefined, soiled: boolean): Folder | undefined {
    const path = this.#route.to + place;
    if (known && !soiled) return known;
    const stats = known && fs.lstatSync(path);
    if (stats?.isDirectory() && stats.ino === this.#inodes.get(place)) {
      fs.chmodSync(path, folder.mode | 0o700);
      return known;
    }
    if (stats) fs.rmSync(path, { recursive: true, force: true });
    fs.mkdirSync(path, { mode: folder.mode | 0o700, recursive: true });
    this.#inodes.set(place, fs.lstatSync(path).ino);
    return undefined;
  }

  async #write({ name, entry, holds, replaces }: Write): Promise<void> {
    const [source, file] = [this.#route.from + name, this.#route.to + name];
    try {
      const installed = holds === 'dependencies' && !entry.read;
      const bytes = installed ? repointInstalled(source, entry.size, this.#route) : entry.read?.();
      if (bytes) await fs.promises.writeFile(file, bytes, { flag: 'wx', mode: entry.mode });
      else await fs.promises.copyFile(source, file, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
    } catch (error) {
      // It has gone since the scan, or no command could read it in the original either.
      if (!['ENOENT', 'EACCES'].includes(codeOf(error) ?? '')) throw error;
      entry.stamp = 'not copied';
      return;
    }
    // Build tools go by times: changed source must look new to them, and what was compiled from other source, old.
    if (entry.modified !== undefined && (holds || !replaces)) fs.utimesSync(file, entry.modified, entry.modified);
    else if (entry.mode & 0o400 && isCompiled(file)) fs.utimesSync(file, LONG_AGO, LONG_AGO);
  }
}
