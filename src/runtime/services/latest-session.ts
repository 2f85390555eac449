import * as z from 'zod';
import { LAST_FOLDER } from '../../features/environment/index.ts';
import { findWorktree, worktreeAround } from '../../features/worktrees/index.ts';
import { followLinks } from '../../platform/fs/paths.ts';
import { findRepository } from '../../platform/git/repository.ts';
import type { SessionInfo } from '../../store/session-info.ts';
import type { LiveProject } from '../project/project.ts';

const MOST_CONSIDERED = 500;

/**
 * The session to continue in the workspace, or in the named worktree. All work trees of a repository are one project,
 * so another's session counts only when this one has none.
 */
export function latestSession(project: LiveProject, worktreeName?: string): SessionInfo | undefined {
  const { sessions, paths } = project;
  const wanted = worktreeName === undefined ? undefined : findWorktree(project, worktreeName);
  const here = findRepository(project.root);
  const isOwn = ({ id, cwd }: SessionInfo): boolean => {
    const folder = sessions.value(id, LAST_FOLDER, z.string()) ?? cwd;
    if (wanted) return worktreeAround(paths, folder)?.folder === wanted.folder;
    if (folder.startsWith(`${followLinks(paths.worktrees)}/`)) return false;
    const there = findRepository(folder);
    return !there || there.commonDir !== here?.commonDir || there.root === here.root;
  };
  const newest = sessions.list({ project: project.id, limit: MOST_CONSIDERED });
  return newest.find(isOwn) ?? newest[0];
}
