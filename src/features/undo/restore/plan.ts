import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { statsOf } from '../../../platform/fs/entries.ts';
import type { Pace } from '../record/pace.ts';
import { candidatesFor, isDatabaseNow, membersOf } from '../sqlite/members.ts';
import { movedDatabases } from '../sqlite/moved.ts';
import { type DatabasePlan, type LeftDatabase, planDatabases } from '../sqlite/plan.ts';
import type { Blobs } from '../store/blobs.ts';
import { type Change, type Gap, isFolderVersion, same, type Version } from '../store/version.ts';
import type { Reversal } from '../timeline.ts';
import { type Life, livesIn, stepsOf } from './lives.ts';
import type { Present } from './present.ts';
import { findRoutes, type Rename, type Routes } from './routes.ts';
import { type Unproven, unprovenIn } from './set-aside.ts';
import { takeOutAll } from './take-out.ts';

const NEW_FOLDER: Version = { kind: 'folder', mode: 0o755 };

const byPath = (a: { path: string }, b: { path: string }): number => (a.path < b.path ? -1 : 1);

export interface Plan {
  /** From what is there now to what will be, folders before their contents. */
  changes: Change[];
  /** Paths that are to be hard links again, each with its other name. */
  links: Array<[path: string, twin: string]>;
  /** Changed since by somebody else, in a way that cannot be kept. `changes` overwrites them. */
  conflicts: string[];
  /** Changed since by somebody else, whose changes are kept. */
  merged: string[];
  /** Left as they are, because no copy of them was or can be saved. */
  left: Gap[];
  leftDatabases: LeftDatabase[];
  unproven: Unproven[];
  /** Changed while a command ran that does not name them, so perhaps by the user. */
  unnamed: string[];
}

/** Works out how to reverse changes around whatever has happened since. It changes nothing. */
export async function planReversal(reversal: Reversal, present: Present, blobs: Blobs, pace: Pace): Promise<Plan> {
  const steps = stepsOf(reversal);
  const everyLife = livesIn(steps);
  let moved = await movedDatabases(everyLife, present);
  const stuck = new Set<string>();
  // A rename that cannot be made leaves its file in the way of others, so the plan is made again without it.
  for (;;) {
    const members = new Set(moved.flatMap(({ names }) => names));
    const rest = { ...reversal, changes: reversal.changes.filter(({ path }) => !members.has(path)) };
    const databases = await planDatabases(rest, present, blobs, pace);
    for (const member of databases.flatMap(({ path }) => membersOf(path))) members.add(member);
    const lives =
      members.size > 0 ? livesIn(steps.map((step) => step.filter(({ path }) => !members.has(path)))) : everyLife;
    const routes = await findRoutes(lives, { present, blobs, pace, fixed: new Set([...members, ...stuck]) });
    routes.renames.push(...moved.flatMap(({ renames }) => renames));
    const planner = new Planner(present, blobs);
    for (const database of [...databases, ...moved.map(({ path, left }) => ({ path, left, changes: [] }))])
      planner.addDatabase(database);
    const failed = await planner.follow(routes, pace);
    if (failed.length === 0) {
      blobs.flush();
      return planner.result(everyLife);
    }
    for (const { from } of failed) stuck.add(from);
    moved = moved.filter(({ renames }) => !renames.some(({ from }) => stuck.has(from)));
  }
}

class Planner {
  private readonly present: Present;
  private readonly blobs: Blobs;
  private readonly wanted = new Map<string, Change>();
  /** What is renamed away from each path. */
  private readonly lifted = new Map<string, Version>();
  private readonly conflicts = new Set<string>();
  private readonly databases: string[] = [];
  private readonly merged: string[] = [];
  private readonly left = new Map<string, Gap>();
  private readonly leftDatabases = new Map<string, LeftDatabase>();

  constructor(present: Present, blobs: Blobs) {
    this.present = present;
    this.blobs = blobs;
  }

  addDatabase({ path, changes, conflict, left }: DatabasePlan): void {
    for (const change of changes) this.wanted.set(change.path, change);
    if (changes.length > 0) this.databases.push(path);
    if (conflict) this.conflicts.add(path);
    if (left) this.leftDatabases.set(path, left);
  }

  /** Resolves to the renames that cannot be made. With any, the plan is of no use. */
  async follow({ renames, chains, folders }: Routes, pace: Pace): Promise<Rename[]> {
    for (const { from, now } of renames) {
      this.lifted.set(from, now);
      this.wanted.set(from, { path: from, before: now });
    }
    for (const [path, chain] of chains) {
      await this.reverse(path, chain);
      if (pace.due) await pace.rest();
    }
    for (const rename of renames) await this.land(rename);
    for (const change of this.sorted().reverse()) await this.vacate(change);
    for (const { path, after } of this.sorted())
      if (after && !(await this.provideFolder(dirname(path)))) this.wanted.delete(path);
    this.dropPartsOfDatabases();
    for (const [from, origin] of folders) {
      const [source, made] = [this.wanted.get(from), this.wanted.get(origin)];
      if (source && source.after?.kind !== 'folder' && made?.after?.kind === 'folder') made.from = from;
    }
    return renames.filter(({ from, to }) => this.wanted.get(to)?.from !== from || !this.wanted.has(from));
  }

  result(lives: readonly Life[]): Plan {
    const links: Plan['links'] = [];
    for (const { origin, twin } of lives) {
      const change = this.wanted.get(origin);
      if (!twin || change?.after?.kind !== 'file') continue;
      change.relinked = true;
      links.push([origin, twin]);
    }
    const [changes, conflicts] = [this.sorted(), [...this.conflicts].sort()];
    const unnamed = lives.flatMap(({ path, changes: history }) =>
      path && this.wanted.has(path) && history.some(({ foreign }) => foreign === 'unnamed') ? [path] : [],
    );
    const [left, leftDatabases] = [[...this.left.values()].sort(byPath), [...this.leftDatabases.values()]];
    const unproven = unprovenIn(changes, lives, conflicts);
    return { changes, links, conflicts, merged: this.merged, left, leftDatabases, unproven, unnamed };
  }

  private async reverse(path: string, chain: Change[]): Promise<void> {
    const lifted = this.lifted.get(path);
    const now = lifted ? undefined : await this.present.at(path);
    const { target, conflict, gap } = await takeOutAll(chain, now, this.blobs);
    if (gap) {
      this.left.set(path, gap);
      return;
    }
    if (conflict) this.conflicts.add(path);
    const relinked = chain.some((each) => each.relinked);
    const mustPart = relinked && now?.kind === 'file' && statsOf(path)?.nlink !== 1;
    if (now?.kind === 'unsaved') this.leave(path, now);
    else if (!same(now, target) || mustPart) {
      this.wanted.set(path, { path, before: lifted ?? now, after: target, relinked });
      if (!conflict && !same(target, chain[0]?.before)) this.merged.push(path);
    }
  }

  /** A rename replaces only what is to go anyway, or an empty folder. */
  private async land({ from, to, now, target, merged, relinked, gap }: Rename): Promise<void> {
    const planned = this.wanted.get(to);
    const before = planned ? planned.before : await this.present.at(to);
    const isEmpty = before?.kind === 'folder' && isFolderVersion(now) && this.staying(to)?.length === 0;
    if (planned ? planned.after : before && !isEmpty) return;
    const intact = now.kind === 'unsaved' || undefined;
    this.wanted.set(to, { path: to, before, after: target, from, intact, relinked });
    if (isEmpty) this.left.delete(to);
    if (merged) this.merged.push(to);
    if (gap) this.left.set(to, gap);
  }

  /** A database that can have no folder is not brought back, so its absent members need no listing either. */
  private dropPartsOfDatabases(): void {
    for (const members of this.databases.map(membersOf))
      if (!members.every((path) => this.wanted.has(path))) for (const path of members) this.wanted.delete(path);
  }

  private sorted(): Change[] {
    return [...this.wanted.values()].sort(byPath);
  }

  private leave(path: string, { why, folder }: Extract<Version, { kind: 'unsaved' }>): void {
    this.left.set(path, { path, why, folder });
    this.wanted.delete(path);
  }

  /** A folder that still holds something stays. If a file must take its place, what it holds is in conflict. */
  private async vacate({ path, before, after }: Change): Promise<void> {
    if (before?.kind !== 'folder' || after?.kind === 'folder') return;
    const staying = this.staying(path);
    if (staying?.length === 0) return;
    if (after) this.conflicts.add(path);
    if (!after || !(await this.clear(path))) this.wanted.delete(path);
  }

  /** Undefined when the folder cannot be listed. */
  private staying(folder: string): string[] | undefined {
    try {
      const inside = fs.readdirSync(folder).map((name) => join(folder, name));
      return inside.filter((path) => !this.wanted.has(path) || this.wanted.get(path)?.after);
    } catch {
      return undefined;
    }
  }

  /** Plans to empty a folder. False if it holds a database, or something that cannot be saved. */
  private async clear(folder: string): Promise<boolean> {
    const staying = this.staying(folder);
    if (!staying) this.leave(folder, { kind: 'unsaved', why: 'unreadable', folder: true });
    const database = staying?.flatMap(candidatesFor).find(isDatabaseNow);
    if (database) {
      if (!this.leftDatabases.has(database)) this.leftDatabases.set(database, { path: database, reason: 'in-the-way' });
      return false;
    }
    for (const path of staying ?? []) {
      const now = await this.present.at(path);
      if (now?.kind === 'unsaved') this.leave(path, now);
      if (!now || now.kind === 'unsaved' || (now.kind === 'folder' && !(await this.clear(path)))) return false;
      this.wanted.set(path, { path, before: now });
    }
    return staying !== undefined;
  }

  /** Makes sure that there will be a real folder at the path, so that nothing is written through a link. */
  private async provideFolder(path: string): Promise<boolean> {
    const now = await this.present.at(path);
    const planned = this.wanted.get(path);
    if ((planned ? planned.after : now)?.kind === 'folder') return true;
    if (now && now.kind !== 'folder') this.conflicts.add(path);
    if (now?.kind === 'unsaved') this.leave(path, now);
    if (now?.kind === 'unsaved' || !(await this.provideFolder(dirname(path)))) return false;
    if (now?.kind === 'folder') this.wanted.delete(path);
    else this.wanted.set(path, { path, before: now, after: NEW_FOLDER });
    return true;
  }
}
