import fs from 'node:fs';
import path from 'node:path';
import { readPlainText } from '../fs/encoding.ts';
import { followLinks } from '../fs/paths.ts';

export interface Repository {
  /** The top of the working tree. */
  root: string;
  /** This working tree's own git folder. */
  gitDir: string;
  /** The git folder that all worktrees of the repository share. */
  commonDir: string;
}

/** The repository that holds a folder, found without starting git. Its paths have links resolved. */
export function findRepository(dir: string): Repository | undefined {
  for (let root = followLinks(path.resolve(dir)); ; root = path.dirname(root)) {
    const marker = path.join(root, '.git');
    const pointer = readLine(marker)?.match(/^gitdir: (.+)/)?.[1];
    const candidate = path.resolve(root, pointer ?? marker);
    if (fs.existsSync(path.join(candidate, 'HEAD'))) {
      const gitDir = followLinks(candidate);
      const commonDir = followLinks(path.resolve(gitDir, readLine(path.join(gitDir, 'commondir')) ?? '.'));
      return { root, gitDir, commonDir };
    }
    if (root === path.dirname(root)) return undefined;
  }
}

/** The top of the outermost repository that has this one as a submodule, at any depth. */
export function superprojectOf(root: string): string | undefined {
  const outer = root === path.dirname(root) ? undefined : findRepository(path.dirname(root))?.root;
  if (!outer) return undefined;
  const listed = [...(readLine(path.join(outer, '.gitmodules')) ?? '').matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm)];
  return listed.some(([, name = '']) => path.resolve(outer, name) === root)
    ? (superprojectOf(outer) ?? outer)
    : undefined;
}

/** Undefined when HEAD is detached, or kept in a reftable, whose HEAD file names only `.invalid`. */
export function currentBranch(repository: Repository): string | undefined {
  const branch = readLine(path.join(repository.gitDir, 'HEAD'))?.match(/^ref: refs\/heads\/(.+)/)?.[1];
  return branch === '.invalid' ? undefined : branch;
}

function readLine(file: string): string | undefined {
  try {
    return readPlainText(file)?.trim();
  } catch {
    return undefined;
  }
}
