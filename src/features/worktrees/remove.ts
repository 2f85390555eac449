import fs from 'node:fs';
import path from 'node:path';
import { statEntry } from '../../platform/fs/paths.ts';
import { CairnError } from '../../protocol/errors.ts';
import { someOf } from '../../protocol/wording.ts';
import type { ProjectContext } from '../context.ts';
import { loadCopying } from '../copies/index.ts';
import { isMerged, removeBranch } from './branch.ts';
import { changesOf } from './changes.ts';
import { BINDING } from './placement.ts';
import { planApply } from './plan.ts';
import { readVersion, writeVersion } from './version.ts';
import { type Worktree, worktreesOf } from './worktree.ts';

const never = new AbortController().signal;

/** The changed files that would be lost with a worktree. */
export async function unappliedIn(worktree: Worktree, { env }: ProjectContext): Promise<string[]> {
  const { writes, conflicts, ignored } = await planApply(worktree, { env, signal: never });
  const files = [...conflicts, ...writes.map(({ name }) => name)];
  return [...new Set([...(files.length > 0 && (await isMerged(worktree, files, env)) ? [] : files), ...ignored])];
}

/** Throws unless removing it loses nothing and disturbs nobody. `own` is a session that is about to leave it. */
export async function checkRemovable(
  worktree: Worktree,
  project: ProjectContext,
  force: boolean,
  own?: string,
): Promise<void> {
  const [user] = worktree.users().filter((id) => id !== own);
  if (user) throw new CairnError(`Worktree ${worktree.name} is in use by session ${user}. Close that first.`);
  const unapplied = force ? [] : await unappliedIn(worktree, project);
  if (unapplied.length > 0)
    throw new CairnError(
      `Worktree ${worktree.name} has changes that the workspace lacks: ${someOf(unapplied)}. /apply brings them; --force throws them away.`,
    );
}

/** Its sessions go on in the workspace. Returns its branch, if that is kept for commits that no other has. */
export async function removeWorktree(
  worktree: Worktree,
  project: ProjectContext,
  force: boolean,
): Promise<string | undefined> {
  const { removeTree } = await loadCopying();
  // Files that are half removed must not look like deletions to apply.
  worktree.update({ stage: 'copying' });
  await removeTree(worktree.top);
  const kept = await removeBranch(worktree, force, project.env);
  project.db.run("DELETE FROM session_values WHERE key = ? AND value ->> 'id' = ?", BINDING, worktree.record.id);
  await removeTree(worktree.folder);
  return kept;
}

/** Removes a worktree's copy and its branch, and keeps only what it takes to apply its changes later. */
export async function shelveWorktree(worktree: Worktree, project: ProjectContext): Promise<void> {
  const { removeTree } = await loadCopying();
  const { files } = await changesOf(worktree, { env: project.env, signal: never });
  if (files.length === 0) return void (await removeWorktree(worktree, project, true));
  if (worktree.record.stage === 'ready') {
    for (const [from, to] of [
      [worktree.top, 'shelved'],
      [worktree.state('base'), 'shelved-base'],
    ] as const) {
      await removeTree(worktree.state(to));
      for (const name of files)
        writeVersion(
          worktree.state(to, name),
          undefined,
          readVersion(from, name),
          statEntry(path.join(from, name))?.mode,
        );
    }
    worktree.update({ stage: 'shelved', shelved: files });
  }
  for (const folder of [worktree.top, worktree.state('base'), worktree.state('stamps.json')]) await removeTree(folder);
  await removeBranch(worktree, true, project.env);
  worktree.update({ branch: undefined });
}

/** Deals with what a crash left of races and sub-agents, and with shelved attempts whose sessions were deleted. */
export async function tidyWorktrees(project: ProjectContext): Promise<void> {
  for (const worktree of worktreesOf(project)) {
    const { temporary, stage, branch, sessionId } = worktree.record;
    if (!temporary || worktree.users().length > 0) continue;
    const orphaned =
      sessionId && !project.storeError && !project.db.get('SELECT 1 FROM sessions WHERE id = ?', sessionId);
    if (stage === 'shelved' && orphaned) await removeWorktree(worktree, project, true);
    else if (stage !== 'shelved' || branch || fs.existsSync(worktree.top)) await shelveWorktree(worktree, project);
  }
}
