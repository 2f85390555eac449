import { CairnError } from '../../protocol/errors.ts';
import type { ProjectContext } from '../context.ts';
import { checkRemovable, removeWorktree, tidyWorktrees, unappliedIn } from './remove.ts';
import { findWorktree, worktreesOf } from './worktree.ts';

export interface WorktreeInfo {
  name: string;
  /** The folder that its sessions work in. */
  path: string;
  /** The session that worked in it last. */
  sessionId: string | null;
  branch: string | null;
  /** The changed files that the workspace lacks. */
  unapplied: string[];
  /** Its files were deleted by hand, or never finished copying. */
  missing: boolean;
}

/** A project's worktrees. */
export interface Worktrees {
  list(): Promise<WorktreeInfo[]>;
  /** Rejects when it has unapplied changes, unless forced. Resolves to a line that says what was done. */
  remove(name: string, options?: { force?: boolean }): Promise<string>;
}

export function removedLine(name: string, keptBranch: string | undefined): string {
  return `Removed worktree ${name}.${keptBranch ? ` The branch ${keptBranch} is kept, since no other has its commits.` : ''}`;
}

export function worktreesApi(project: ProjectContext): Worktrees {
  return {
    async list() {
      await tidyWorktrees(project);
      // A shelved attempt is reached through its session; a sub-agent has none.
      const listed = worktreesOf(project).filter(({ record }) => record.stage !== 'shelved' || !record.sessionId);
      return Promise.all(
        listed.map(async (worktree) => ({
          name: worktree.name,
          path: worktree.root,
          sessionId: worktree.record.sessionId ?? null,
          branch: worktree.record.branch ?? null,
          unapplied: await unappliedIn(worktree, project),
          missing: worktree.broken,
        })),
      );
    },
    async remove(name, { force = false } = {}) {
      const worktree = findWorktree(project, name);
      if (!worktree) throw new CairnError(`This project has no worktree "${name}". "cairn worktrees list" shows them.`);
      await checkRemovable(worktree, project, force);
      return removedLine(name, await removeWorktree(worktree, project, force));
    },
  };
}
