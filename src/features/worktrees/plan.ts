import fs from 'node:fs';
import path from 'node:path';
import { statEntry } from '../../platform/fs/paths.ts';
import { forgetReversed, mergeBase } from './applied.ts';
import { type Changes, changesOf, presentVersion } from './changes.ts';
import type { SurveyOptions } from './survey.ts';
import { CONFLICT, isSame, mergeVersions, readVersion, type Version } from './version.ts';
import type { Worktree } from './worktree.ts';

export interface Merged {
  name: string;
  /** What the origin holds. */
  ours: Version;
  /** What the worktree holds. */
  theirs: Version;
  result: Version;
}

/** What applying a worktree would do. */
export interface Plan extends Omit<Changes, 'files'> {
  writes: Merged[];
  /** Changes that the origin has already. */
  present: Merged[];
  conflicts: string[];
}

/** Whether something that stays lies where a file must go: a folder at its path, or a file or link above it. */
function isBlocked(origin: string, name: string, removed: ReadonlySet<string>): boolean {
  const file = path.join(origin, name);
  for (let parent = path.dirname(name); parent !== '.'; parent = path.dirname(parent))
    if (statEntry(path.join(origin, parent))?.isDirectory() === false) return !removed.has(parent);
  const stats = statEntry(file);
  if (!stats?.isDirectory()) return Boolean(stats && !stats.isFile() && !stats.isSymbolicLink());
  const inside = fs.readdirSync(file, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  return inside.some((entry) => !removed.has(path.relative(origin, path.join(entry.parentPath, entry.name))));
}

/** Changes nothing in the origin. */
export async function planApply(worktree: Worktree, options: SurveyOptions): Promise<Plan> {
  const { files, ...others } = await changesOf(worktree, options);
  const { origin, stage } = worktree.record;
  const applied = forgetReversed(worktree);
  const plan: Plan = { ...others, writes: [], present: [], conflicts: [] };
  // What was applied and has since gone back to how it began is a change too.
  const earlier = stage === 'ready' && !worktree.broken ? applied.flatMap((paths) => Object.keys(paths)) : [];
  for (const name of new Set([...files, ...earlier])) {
    const [base, theirs] = [mergeBase(worktree, name, applied), presentVersion(worktree, name)];
    if (isSame(base, theirs)) continue;
    const ours = readVersion(origin, name);
    const result = mergeVersions(base, ours, theirs);
    if (result === CONFLICT) plan.conflicts.push(name);
    else plan[isSame(ours, result) ? 'present' : 'writes'].push({ name, ours, theirs, result });
  }
  const removed = new Set(plan.writes.filter(({ result }) => !result).map(({ name }) => name));
  const blocked = plan.writes.filter(({ name, ours }) => !ours && isBlocked(origin, name, removed));
  plan.conflicts.push(...blocked.map(({ name }) => name));
  return plan;
}
