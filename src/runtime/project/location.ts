import fs from 'node:fs';
import path from 'node:path';
import { findRepository } from '../../platform/git/repository.ts';
import { UsageError } from '../../protocol/errors.ts';

export interface ProjectLocation {
  /** Its git repository, so that worktrees are one project; else its folder. */
  id: string;
  /** The top of the work tree, or the folder. */
  root: string;
  /** The folder that Cairn works in. */
  cwd: string;
  /** Where a `.cairn` counts, the one that wins last: the root, then the working folder. */
  folders: string[];
}

function realFolder(folder: string): string {
  try {
    // Only the native call gives the letter case that is on disk.
    const real = fs.realpathSync.native(folder);
    if (fs.statSync(real).isDirectory()) return real;
  } catch {
    // Missing and unreadable have the same remedy.
  }
  throw new UsageError(
    `${folder} is not a folder that Cairn can open. Start in one that exists, or name it with --cwd.`,
  );
}

/** `userConfig` is left out of `folders`, should it be one of their `.cairn`s. */
export function findProject(folder: string, userConfig: string): ProjectLocation {
  const cwd = realFolder(folder);
  const repository = findRepository(cwd);
  const root = repository?.root ?? cwd;
  const shared = repository?.commonDir ?? cwd;
  // Named after the main work tree, so that `git init` does not orphan a folder's sessions.
  const id = path.basename(shared) === '.git' ? path.dirname(shared) : shared;
  return { id, root, cwd, folders: [...new Set([root, cwd])].filter((at) => path.join(at, '.cairn') !== userConfig) };
}
