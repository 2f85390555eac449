import fs from 'node:fs';
import path from 'node:path';
import { currentBranch, findRepository } from '../git/repository.ts';

/** The parts of a repository that lie outside a linked worktree, and that a commit in it must write. */
export interface CommitAccess {
  writable: string[];
  /** Inside those, and yet not to be changed. */
  readOnly: string[];
}

/** Git changes a branch by renaming a file beside it, so its folder is writable, and the other branches in it are not. */
export function commitAccess(root: string): CommitAccess {
  const repository = findRepository(root);
  if (!repository || repository.gitDir === repository.commonDir) return { writable: [], readOnly: [] };
  const { gitDir, commonDir } = repository;
  if (path.dirname(gitDir) !== path.join(commonDir, 'worktrees')) return { writable: [], readOnly: [] };
  const branch = currentBranch(repository);
  const refs = branch ? ['refs/heads', 'logs/refs/heads'].map((folder) => path.join(commonDir, folder, branch)) : [];
  const folders = refs.map((ref) => path.dirname(ref));
  // Packing the refs takes an empty folder away.
  for (const folder of [...folders, path.join(commonDir, 'objects/info')]) fs.mkdirSync(folder, { recursive: true });
  const [heads] = folders;
  const others = heads
    ? fs
        .readdirSync(heads)
        .map((name) => path.join(heads, name))
        .filter((ref) => ref !== refs[0] && !ref.endsWith('.lock'))
    : [];
  return {
    writable: [gitDir, path.join(commonDir, 'objects'), ...folders],
    readOnly: [path.join(gitDir, 'gitdir'), path.join(commonDir, 'objects/info'), ...others],
  };
}
