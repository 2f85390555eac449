import { dirname } from 'node:path';
import { statsOf } from '../../../platform/fs/entries.ts';
import { entryPath, isWithin, statEntry } from '../../../platform/fs/paths.ts';
import type { UndoEnvironment } from '../environment.ts';
import { candidatesFor, isDatabaseNow, membersOf } from '../sqlite/members.ts';
import { IgnoreRules } from './ignore-rules.ts';
import { Listings } from './listings.ts';
import type { Pace } from './pace.ts';
import type { Snapshot } from './snapshot.ts';
import { Tracked } from './tracked.ts';
import { type Walked, walk } from './walk.ts';

/** Where a pair of walks looks. Only a whole workspace has ignore rules. */
export interface Area {
  starts: string[];
  rules?: IgnoreRules;
  /** What the last snapshot covered stays covered, since it is of the same turn. */
  keep?: boolean;
}

/** The topmost folder that writing to a path would have to make, or else the path. */
function firstMissing(path: string): string {
  return statEntry(dirname(path)) ? path : firstMissing(dirname(path));
}

function outermost(paths: string[]): string[] {
  return [...new Set(paths)].filter((path) => !paths.some((other) => other !== path && isWithin(other, path)));
}

/** Walks the places that a call can change. It needs no store. */
export class Scanner {
  private readonly environment: UndoEnvironment;
  private readonly tracked: Tracked;
  private readonly listings = new Listings();

  constructor(environment: UndoEnvironment) {
    this.environment = environment;
    this.tracked = new Tracked(environment.env);
  }

  workspace(): Area {
    const starts = outermost([this.environment.root, ...this.environment.extraDirs]);
    return { starts, rules: new IgnoreRules(starts.flatMap((start) => IgnoreRules.above(start).texts)) };
  }

  /** A link counts twice: a tool may remove the link, or write to the file that it leads to. */
  around(writes: readonly string[]): Area {
    const { resolve, own } = this.environment;
    const places = writes.flatMap((given) => {
      const found: string[] = [];
      try {
        found.push(firstMissing(entryPath(resolve, given)));
        const target = resolve(given);
        if (!statEntry(target)?.isDirectory()) found.push(firstMissing(target));
      } catch {
        // The tool cannot reach such a path either, and will say why.
      }
      return found;
    });
    // Closing any descriptor of one of Cairn's own databases would drop this process's locks on it.
    const databases = places.flatMap(candidatesFor).filter((path) => !own.has(path) && isDatabaseNow(path));
    return { starts: outermost([...places, ...databases.flatMap(membersOf)]) };
  }

  /** Adds the workspace's other names of the files that have several, since a write in place changes them all. */
  async withHardLinks(area: Area, pace: Pace, known?: Snapshot): Promise<Area> {
    const linked = area.starts
      .flatMap((start) => statsOf(start) ?? [])
      .filter((stats) => stats.isFile() && stats.nlink > 1);
    if (linked.length === 0) return area;
    const names = [...(await this.first(this.workspace(), pace, known)).snapshot].flatMap(([path, { ino }]) =>
      linked.some((stats) => stats.ino === ino) ? [path] : [],
    );
    return { starts: outermost([...area.starts, ...names]) };
  }

  first(area: Area, pace: Pace, known?: Snapshot): Promise<Walked> {
    return this.walk(area, pace, known, false);
  }

  second(area: Area, pace: Pace, first: Snapshot): Promise<Walked> {
    return this.walk(area, pace, first, true);
  }

  private walk(
    { starts, rules, keep }: Area,
    pace: Pace,
    known: Snapshot | undefined,
    second: boolean,
  ): Promise<Walked> {
    const { own, limits } = this.environment;
    const ignoring = rules && { rules, tracked: this.tracked };
    return walk({ starts, limits: limits(), listings: this.listings, own, ignoring, known, keep, second, pace });
  }
}
