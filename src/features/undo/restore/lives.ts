import { dirname } from 'node:path';
import { type Change, isFolderVersion, mapPath } from '../store/version.ts';
import type { Reversal } from '../timeline.ts';

/** One file or folder, followed through some steps under all its names. */
export interface Life {
  /** Where it was before the first step, or would have been. */
  origin: string;
  /** Where it is after the last. Absent once it is gone. */
  path?: string;
  /** Oldest first. A move has the source's `before`. */
  changes: Change[];
  /** The origin of another name that it had at the start, and lost. */
  twin?: string;
}

export function ancestorsOf(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) for (let at = dirname(path); !folders.has(at); at = dirname(at)) folders.add(at);
  return folders;
}

/** A reversal's changes, step by step. A folder's move of which only a part is included counts as none. */
export function stepsOf({ steps, changes }: Reversal): Change[][] {
  const rest = new Set(changes);
  const groups = steps.map((step) => {
    const split = ancestorsOf(step.changes.filter((change) => !rest.has(change)).map(({ path }) => path));
    return step.changes
      .filter((change) => rest.delete(change))
      .map((change) => (change.from && split.has(change.path) ? { ...change, from: undefined } : change));
  });
  return [...groups, [...rest]];
}

/** Regroups steps' changes by the file that they happened to, rather than by its name at the time. */
export function livesIn(steps: readonly Change[][]): Life[] {
  const follower = new Follower();
  for (const changes of steps) follower.take(changes);
  return follower.lives;
}

class Follower {
  readonly lives: Life[] = [];
  private readonly living = new Map<string, Life>();

  take(all: readonly Change[]): void {
    const byPath = new Map(all.map((change) => [change.path, change]));
    const isMove = ({ from, after }: Change): boolean => Boolean(after && from && byPath.get(from)?.before);
    const moves = new Map(all.filter(isMove).map(({ from = '', path }) => [from, path]));
    // What a move merely brings into view was there before.
    const revealed = new Map(
      [...moves].flatMap(([from, to]) => (isOpaqueFolder(byPath.get(from)) ? [[to, from]] : [])),
    );
    const changes = all.filter((change) => change.before || change.from || !isBeneath(change.path, revealed));
    const arrivals: Array<[string, Life]> = [];
    const [leaving, births]: [string[], Change[]] = [[...moves.keys()], []];
    for (const change of changes) {
      const { path, from = '', before, after } = change;
      const here = before && !moves.has(path) ? this.at(path) : undefined;
      if (here && change.twin) this.noteTwin(here, change.twin);
      // A file that was moved here from a path outside the reversal may have other names.
      const own = from && !isMove(change) ? { ...change, relinked: true } : change;
      if (here && after && !isMove(change) && isFolderVersion(before) === isFolderVersion(after)) {
        here.changes.push(own);
        continue;
      }
      if (here) {
        here.changes.push({ path, before });
        leaving.push(path);
      }
      if (isMove(change)) {
        const life = this.at(from);
        life.changes.push({ ...change, before: byPath.get(from)?.before });
        arrivals.push([path, life]);
      } else if (after) births.push({ ...own, before: undefined });
    }
    for (const path of moves.size > 0 ? this.living.keys() : []) {
      if (byPath.get(path)?.before || !isBeneath(path, moves)) continue;
      arrivals.push([mapPath(path, moves), this.at(path)]);
      leaving.push(path);
    }
    for (const path of leaving) this.place(path, undefined);
    for (const [path, life] of arrivals) this.place(path, life);
    for (const change of births) {
      this.place(change.path, undefined);
      this.at(change.path).changes.push(change);
    }
  }

  private at(path: string): Life {
    const known = this.living.get(path);
    if (known) return known;
    const life = { origin: this.originOf(path), path, changes: [] };
    this.lives.push(life);
    this.living.set(path, life);
    return life;
  }

  private place(path: string, life: Life | undefined): void {
    const old = this.living.get(path);
    if (old) old.path = undefined;
    if (life) this.living.set(path, Object.assign(life, { path }));
    else this.living.delete(path);
  }

  private originOf(path: string): string {
    for (let part = path; part !== '/'; part = dirname(part)) {
      const life = this.living.get(part);
      if (life && (life.changes.length === 0 || life.changes[0]?.before)) return life.origin + path.slice(part.length);
    }
    return path;
  }

  /** A link that the steps made themselves is not one to go back to. */
  private noteTwin(life: Life, twin: string): void {
    const earlier = [...life.changes, ...(this.living.get(twin)?.changes ?? [])];
    if (!earlier.some(({ relinked, before }) => relinked || !before)) life.twin ??= this.originOf(twin);
  }
}

function isOpaqueFolder(change: Change | undefined): boolean {
  return change?.before?.kind === 'unsaved' && change.before.folder;
}

function isBeneath(path: string, moves: ReadonlyMap<string, string>): boolean {
  return moves.size > 0 && mapPath(dirname(path), moves) !== dirname(path);
}
