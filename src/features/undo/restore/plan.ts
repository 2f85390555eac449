import fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Pace } from '../record/pace.ts';
import { candidatesFor, isDatabaseNow, membersOf } from '../sqlite/members.ts';
import { type DatabasePlan, type LeftDatabase, planDatabases } from '../sqlite/plan.ts';
import type { Blobs } from '../store/blobs.ts';
import { type Change, chainsOf, type Gap, gapOf, same, type Version } from '../store/version.ts';
import type { Reversal } from '../timeline.ts';
import { merge } from './merge.ts';
import type { Present } from './present.ts';

const CONFLICT = 'conflict';
const NEW_FOLDER: Version = { kind: 'folder', mode: 0o755 };

export interface Plan {
  /** From what is there now to what will be, folders before their contents. */
  changes: Change[];
  /** Changed since by somebody else, in a way that cannot be kept. `changes` overwrites them. */
  conflicts: string[];
  /** Changed since by somebody else, whose changes are kept. */
  merged: string[];
  /** Left as they are, because no copy of them was or can be saved. */
  left: Gap[];
  leftDatabases: LeftDatabase[];
}

function pick<Value>(before: Value, after: Value, now: Value): Value | undefined {
  if (now === after) return before;
  return before === after || now === before ? now : undefined;
}

/** What a path should hold once a change is taken out of what it holds now. */
export async function takeOut(
  { path, before, after }: Change,
  now: Version | undefined,
  blobs: Blobs,
): Promise<Version | undefined | typeof CONFLICT> {
  if (same(now, after) || same(now, before) || (!now && after?.kind === 'unsaved')) return before;
  if (now?.kind === 'folder' && (!before || before.kind === 'folder')) {
    // A folder that somebody has made again, or given another mode, loses nothing.
    if (before?.kind === 'folder') return after ? now : before;
    if (after?.kind === 'folder') return undefined;
  }
  if (!now && before?.kind === 'folder' && after?.kind === 'folder') return undefined;
  if (before?.kind !== 'file' || after?.kind !== 'file' || now?.kind !== 'file') return CONFLICT;
  const mode = pick(before.mode, after.mode, now.mode);
  if (mode === undefined) return CONFLICT;
  const hash = pick(before.hash, after.hash, now.hash);
  if (hash) return { kind: 'file', mode, hash };
  const merged = merge(blobs.get(after.hash, path), blobs.get(now.hash, path), blobs.get(before.hash, path));
  return merged ? { kind: 'file', mode, hash: await blobs.put(merged) } : CONFLICT;
}

/** Works out how to reverse changes around whatever has happened since. It changes nothing. */
export async function planReversal(reversal: Reversal, present: Present, blobs: Blobs, pace: Pace): Promise<Plan> {
  const planner = new Planner(present, blobs);
  const databases = await planDatabases(reversal, present, blobs, pace);
  for (const database of databases) planner.addDatabase(database);
  const members = new Set(databases.flatMap(({ path }) => membersOf(path)));
  for (const [path, chain] of chainsOf(reversal.changes.filter((change) => !members.has(change.path)))) {
    await planner.reverse(path, chain);
    if (pace.due) await pace.rest();
  }
  const plan = await planner.complete();
  blobs.flush();
  return plan;
}

class Planner {
  private readonly present: Present;
  private readonly blobs: Blobs;
  private readonly wanted = new Map<string, Change>();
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

  async reverse(path: string, chain: Change[]): Promise<void> {
    const now = await this.present.at(path);
    let target = now;
    for (const change of chain.toReversed()) {
      const gap = gapOf(change);
      if (gap && (change.before?.kind === 'unsaved' || !change.before || now?.kind === 'unsaved')) {
        if (change.before || now) this.left.set(path, gap);
        return;
      }
      const result = await takeOut(change, target, this.blobs);
      if (result === CONFLICT) this.conflicts.add(path);
      target = result === CONFLICT ? change.before : result;
    }
    if (now?.kind === 'unsaved') this.leave(path, now);
    else if (!same(now, target)) {
      this.wanted.set(path, { path, before: now, after: target, relinked: chain.some((each) => each.relinked) });
      if (!this.conflicts.has(path) && !same(target, chain[0]?.before)) this.merged.push(path);
    }
  }

  async complete(): Promise<Plan> {
    for (const change of this.sorted().reverse()) await this.vacate(change);
    for (const { path, after } of this.sorted())
      if (after && !(await this.provideFolder(dirname(path)))) this.wanted.delete(path);
    this.dropPartsOfDatabases();
    const conflicts = [...this.conflicts].sort();
    const [left, leftDatabases] = [[...this.left.values()], [...this.leftDatabases.values()]];
    return { changes: this.sorted(), conflicts, merged: this.merged, left, leftDatabases };
  }

  /** A database that can have no folder is not brought back, so its absent members need no listing either. */
  private dropPartsOfDatabases(): void {
    for (const members of this.databases.map(membersOf))
      if (!members.every((path) => this.wanted.has(path))) for (const path of members) this.wanted.delete(path);
  }

  private sorted(): Change[] {
    return [...this.wanted.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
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
