import path from 'node:path';
import { homeOf } from '../../config/paths.ts';
import { isWithin } from '../../platform/fs/paths.ts';
import type { ProjectContext } from '../context.ts';

/** `user` is what the user has set up for every project. */
export type ImportScope = 'project' | 'user';

/** Something of another agent's. */
export interface ImportItem {
  kind: 'instructions' | 'rule' | 'hook' | 'server' | 'skill' | 'command' | 'sessions' | 'other';
  scope: ImportScope;
  /** The file or folder that holds it, as people see it. */
  path: string;
  /** Which part of that it is. */
  what?: string;
  /** `in use` needs no import, `waiting` needs one, and `skipped` cannot have one. `failed` is a file's fault. */
  status: 'in use' | 'waiting' | 'added' | 'updated' | 'already there' | 'empty' | 'skipped' | 'failed';
  reason?: string;
  /** The file that it goes to. */
  target?: string;
}

/** Found and not applied, so that the user must hear of it. */
export function isLeftOut({ status }: ImportItem): boolean {
  return status === 'waiting' || status === 'skipped' || status === 'failed';
}

export function shownPath({ root, cwd, env }: Pick<ProjectContext, 'root' | 'cwd' | 'env'>, file: string): string {
  const home = homeOf(env);
  if (isWithin(root, file) && root !== home) return path.relative(cwd, file);
  return isWithin(home, file) ? `~/${path.relative(home, file)}` : file;
}
