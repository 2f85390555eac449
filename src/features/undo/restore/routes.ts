import { join } from 'node:path';
import { namesIn, statsOf } from '../../../platform/fs/entries.ts';
import type { Pace } from '../record/pace.ts';
import type { Blobs } from '../store/blobs.ts';
import {
  type Change,
  chainsOf,
  type Gap,
  gapOf,
  gapsOf,
  isFolderVersion,
  same,
  type Version,
} from '../store/version.ts';
import { ancestorsOf, type Life } from './lives.ts';
import type { Present } from './present.ts';
import { takeOutAll } from './take-out.ts';

/** Stands for a folder that is renamed without a look inside. */
const UNOPENED: Version = { kind: 'unsaved', why: 'ignored', folder: true };

export interface Rename {
  from: string;
  to: string;
  now: Version;
  /** What it is to hold once it is there. */
  target: Version;
  /** It keeps somebody's later change. */
  merged?: boolean;
  relinked?: boolean;
  /** A change to its contents that stays. */
  gap?: Gap;
}

/** How each file gets back: by a rename, or through the changes of its paths. */
export interface Routes {
  renames: Rename[];
  chains: Map<string, Change[]>;
  /** The folders that go back entry by entry, each with its origin. */
  folders: Map<string, string>;
}

export interface RouteOptions {
  present: Present;
  blobs: Blobs;
  pace: Pace;
  /** The paths that are planned elsewhere, or from which a rename has proved impossible. */
  fixed: ReadonlySet<string>;
}

export function findRoutes(lives: readonly Life[], options: RouteOptions): Promise<Routes> {
  return new Router(lives, options).run();
}

class Router {
  private readonly lives: readonly Life[];
  private readonly options: RouteOptions;
  private readonly living = new Map<string, Life>();
  /** How many lives begin or end at each path. */
  private readonly users = new Map<string, number>();
  /** The folders in which something has a route of its own. */
  private readonly busy: Set<string>;
  private readonly renames = new Map<string, Rename>();
  private readonly folders = new Map<string, string>();
  /** At any one path, what has left comes before what is there. */
  private readonly departures: Change[] = [];
  private readonly stays: Change[] = [];

  constructor(lives: readonly Life[], options: RouteOptions) {
    this.lives = lives;
    this.options = options;
    for (const life of lives) {
      if (life.path) this.living.set(life.path, life);
      for (const path of new Set([life.origin, life.path ?? life.origin]))
        this.users.set(path, (this.users.get(path) ?? 0) + 1);
    }
    this.busy = ancestorsOf([...this.users.keys(), ...options.fixed]);
  }

  async run(): Promise<Routes> {
    const { pace } = this.options;
    for (const life of this.lives) {
      const { origin, path, changes } = life;
      const first = changes[0]?.before;
      if (!path) for (const change of changes) this.departures.push({ ...change, path: origin });
      else if (path === origin || !first) for (const change of changes) this.stays.push({ ...change, path });
      else if (!(await this.move(life, path, first))) this.copy(life, path, first);
      if (pace.due) await pace.rest();
    }
    for (const [folder, origin] of [...this.folders]) await this.carryContents(folder, origin);
    const chains = chainsOf([...this.departures, ...this.stays.filter(({ path }) => !this.renames.has(path))]);
    return { renames: [...this.renames.values()], chains, folders: this.folders };
  }

  /** Treats a move as a removal there and a new file here. */
  private copy({ origin, changes }: Pick<Life, 'origin' | 'changes'>, path: string, first: Version): void {
    this.departures.push({ path: origin, before: first });
    this.stays.push({ path, after: first, relinked: first.kind === 'file' });
    for (const change of changes) this.stays.push({ ...change, path });
  }

  private async move({ origin, changes }: Life, path: string, first: Version): Promise<boolean> {
    const { present, blobs, fixed } = this.options;
    const now = fixed.has(path) ? undefined : await present.at(path);
    if (!now || isFolderVersion(now) !== isFolderVersion(first)) return false;
    const opaque = now.kind === 'unsaved' || changes.some(gapOf);
    const edits = changes
      .filter(({ intact }) => !intact)
      .map((change) => ({ ...change, path: origin, from: undefined }));
    const rename = { from: path, to: origin };
    if (isFolderVersion(now)) {
      const whole = now.kind === 'unsaved' ? now : UNOPENED;
      if (opaque && !this.busy.has(path) && !this.busy.has(origin))
        this.renames.set(path, { ...rename, now: whole, target: whole, gap: gapsOf(edits)[0] });
      else if (now.kind !== 'folder') return false;
      else this.open(path, origin, first.kind === 'folder' ? first : now, now);
      return true;
    }
    // After `sed -i.bak`, a later edit belongs with the name, not with the file that once had it.
    const shared = this.users.get(path) !== 1 || this.users.get(origin) !== 1;
    if (shared && !opaque && statsOf(path)?.nlink === 1) return false;
    const { target, conflict, gap } = await takeOutAll(chainsOf(edits).get(origin) ?? [], now, blobs);
    if (!target || (conflict && !opaque)) return false;
    const merged = !opaque && !same(target, first);
    const relinked = changes.some((change) => change.relinked);
    if (conflict || now.kind === 'unsaved')
      this.renames.set(path, {
        ...rename,
        now,
        target: now,
        gap: gapsOf(edits)[0] ?? (conflict ? gapOf({ path: origin, before: first }) : undefined),
      });
    else this.renames.set(path, { ...rename, now, target, merged, relinked, gap });
    return true;
  }

  private open(path: string, origin: string, was: Version, now: Version): void {
    this.copy({ origin, changes: [{ path, before: was, after: now }] }, path, was);
    this.folders.set(path, origin);
  }

  /** Whatever would be left behind in a moved folder goes back with it, whoever put it there. */
  private async carryContents(folder: string, origin: string): Promise<void> {
    const { present, fixed, pace } = this.options;
    for (const name of namesIn(folder)) {
      if (pace.due) await pace.rest();
      const [from, to] = [join(folder, name), join(origin, name)];
      const changes = this.living.get(from)?.changes;
      const made = changes?.at(-1);
      const now = fixed.has(from) || changes?.[0]?.before ? undefined : await present.at(from);
      if (!now) continue;
      const isBusy = this.busy.has(from) || this.busy.has(to);
      if (now.kind === 'folder' && (isBusy || made?.after?.kind === 'folder')) {
        if (!made) this.open(from, to, now, now);
        await this.carryContents(from, to);
      } else if (!made || changes?.some(gapOf)) {
        const version = now.kind === 'folder' ? UNOPENED : now;
        const gap = changes?.map((change) => gapOf({ ...change, path: to })).find(Boolean);
        this.renames.set(from, { from, to, now: version, target: version, gap });
      }
    }
  }
}
