import { dirname } from 'node:path';

/** Why a checkpoint holds no copy of something. Only earlier versions of Cairn wrote `moved-in`. */
export type GapReason = 'ignored' | 'large' | 'budget' | 'unreadable' | 'special' | 'git' | 'moved-in';

/** What is at a path. Where one of these is expected, `undefined` means that nothing is. */
export type Version =
  | { kind: 'file'; mode: number; hash: string }
  | { kind: 'link'; target: string }
  | { kind: 'folder'; mode: number }
  | { kind: 'unsaved'; why: GapReason; folder: boolean };

export interface Change {
  /** Absolute, with no link among its folders. */
  path: string;
  before?: Version;
  after?: Version;
  /** The path became a hard link to another file, which writing in place would change too. */
  relinked?: boolean;
  /** Another name of the file that the path has ceased to be. */
  twin?: string;
  /** What is here afterwards was moved from there. That path has a change in the same step. */
  from?: string;
  /** It was moved and nothing more, which a side that was not saved cannot show. */
  intact?: boolean;
  /**
   * Why `after` may not be the call's work. `older`: the file is older than the call. `brought`: the call took
   * something from a place that is not covered. `unnamed`: the call does not name it, so the user may have saved it.
   */
  foreign?: 'older' | 'brought' | 'unnamed';
}

/** Something that undo does not cover. */
export interface Gap {
  path: string;
  why: GapReason;
  folder: boolean;
}

export interface Limits {
  fileBytes: number;
  files: number;
  diskBytes: number;
}

/** Two unsaved versions are never the same, since nothing is known of their contents. */
export function same(a: Version | undefined, b: Version | undefined): boolean {
  if (!a || !b) return a === b;
  if (a.kind === 'file') return b.kind === 'file' && a.hash === b.hash && a.mode === b.mode;
  if (a.kind === 'link') return b.kind === 'link' && a.target === b.target;
  return a.kind === 'folder' && b.kind === 'folder' && a.mode === b.mode;
}

export function hashOf(version: Version | undefined): string | undefined {
  return version?.kind === 'file' ? version.hash : undefined;
}

/** The side of a change that was not saved, if there is one. */
export function gapOf({ path, before, after }: Change): Gap | undefined {
  const side = before?.kind === 'unsaved' ? before : after;
  return side?.kind === 'unsaved' ? { path, why: side.why, folder: side.folder } : undefined;
}

/** The changes that no undo can reverse. What was only moved needs no copy. */
export function gapsOf(changes: readonly Change[]): Gap[] {
  const moved = new Set(changes.flatMap(({ intact, from }) => (intact && from ? [from] : [])));
  return changes.flatMap((change) => {
    const before = moved.has(change.path) ? undefined : change.before;
    const rest = { path: change.path, before, after: change.intact ? undefined : change.after };
    return isRoutine(change) ? [] : (gapOf(rest) ?? []);
  });
}

export function isFolderVersion(version: Version | undefined): boolean {
  return version?.kind === 'folder' || (version?.kind === 'unsaved' && version.folder);
}

/** Where a path is once these paths, and all beneath them, have been given these others. */
export function mapPath(path: string, moves: ReadonlyMap<string, string>): string {
  for (let part = path; part !== '/'; part = dirname(part)) {
    const moved = moves.get(part);
    if (moved) return moved + path.slice(part.length);
  }
  return path;
}

function changesNothing({ before, after, relinked }: Change): boolean {
  return same(before, after) && !(relinked && before);
}

/**
 * Not worth showing: a database's member that is listed although it stayed the same, or a place that tools touch all
 * the time, of which only the removal is news.
 */
export function isRoutine(change: Change): boolean {
  if (changesNothing(change)) return true;
  const gap = change.from ? undefined : gapOf(change);
  return Boolean(gap && change.after && (gap.why === 'git' || (gap.why === 'ignored' && gap.folder)));
}

/**
 * Each path's changes, oldest first. Those that follow on from each other are joined and those that cancel out
 * are dropped, so a path has several only when somebody else changed it in between.
 */
export function chainsOf(changes: readonly Change[]): Map<string, Change[]> {
  const chains = new Map<string, Change[]>();
  for (const change of changes) {
    const chain = chains.get(change.path) ?? [];
    const last = chain.at(-1);
    const follows = last && same(last.after, change.before);
    const joined = follows ? { ...change, before: last.before, relinked: last.relinked || change.relinked } : change;
    if (follows) chain.pop();
    if (!changesNothing(joined)) chain.push(joined);
    if (chain.length > 0) chains.set(change.path, chain);
    else chains.delete(change.path);
  }
  return chains;
}

/** Pairs each new path with the removed one that it was moved from, or else with one that held the same bytes. */
export function movesIn(changes: readonly Change[]): Map<Change, Change> {
  const gone = new Map(changes.flatMap((change) => (change.before && !change.after ? [[change.path, change]] : [])));
  const added = changes.filter(({ before }) => !before);
  const moves = new Map<Change, Change>();
  for (const change of added) {
    const source = gone.get(change.from ?? '');
    if (source && gone.delete(source.path)) moves.set(change, source);
  }
  const removed = new Map<string | undefined, Change[]>();
  for (const change of [...gone.values()].filter(({ before }) => hashOf(before)).reverse()) {
    const group = removed.get(hashOf(change.before)) ?? [];
    group.push(change);
    removed.set(hashOf(change.before), group);
  }
  for (const change of added) {
    const source = moves.has(change) ? undefined : removed.get(hashOf(change.after))?.pop();
    if (source) moves.set(change, source);
  }
  return moves;
}
