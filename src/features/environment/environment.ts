import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { readPlainText } from '../../platform/fs/encoding.ts';
import { runGit } from '../../platform/git/git.ts';
import { currentBranch, findRepository, type Repository } from '../../platform/git/repository.ts';
import { findShell } from '../../platform/process/spawn-shell.ts';
import type { Environment } from '../../protocol/environment.ts';
import type { PromptSection } from '../../protocol/extension.ts';
import { findPreferences } from './preferences.ts';

const UNDER_WAY = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  BISECT_LOG: 'bisect',
};

/** `git status` can take seconds in a large repository, and the first request waits for it. */
const STATUS_MS = 300;
const STATUS = ['status', '--porcelain', '--ignore-submodules', '--no-renames'];

/** `git status` runs the filters that a repository's own settings name, and the project may not be trusted. */
function mayRunFilters({ gitDir, commonDir }: Repository): boolean {
  const files = [path.join(commonDir, 'config'), path.join(gitDir, 'config.worktree')];
  try {
    return files.some((file) => /\[\s*(filter|include)/i.test(readPlainText(file) ?? ''));
  } catch {
    return true;
  }
}

/** No names and no count: they would soon be stale, and would cost the next session the provider's cache. */
async function uncommitted(repository: Repository, env: Environment): Promise<string[]> {
  if (mayRunFilters(repository)) return [];
  const { ok, stdout } = await runGit(repository.root, STATUS, {
    env,
    maxBytes: 1,
    signal: AbortSignal.timeout(STATUS_MS),
  });
  return ok ? [stdout ? 'uncommitted changes' : 'nothing uncommitted'] : [];
}

function today(): string {
  const now = new Date();
  return [now.getFullYear(), now.getMonth() + 1, now.getDate()].map((part) => `${part}`.padStart(2, '0')).join('-');
}

async function gitState(root: string, env: Environment): Promise<string> {
  const repository = findRepository(root);
  if (!repository) return 'not a repository';
  const underWay = Object.entries(UNDER_WAY).filter(([file]) => fs.existsSync(path.join(repository.gitDir, file)));
  return [
    `on ${currentBranch(repository) ?? 'no branch'}`,
    ...underWay.map(([, action]) => `a ${action} is in progress`),
    ...(await uncommitted(repository, env)),
    ...(repository.gitDir === repository.commonDir ? [] : ['a linked worktree']),
    ...(repository.root === root ? [] : [`top folder ${repository.root}`]),
  ].join('; ');
}

/** The user's shell matters for what they are told to type, and a model must not write its syntax in a command. */
function shellLine(env: Environment): string {
  const [theirs, ours] = [env.SHELL ?? 'sh', findShell(env)].map((shell) => path.basename(shell));
  return `User's shell: ${theirs}${theirs === ours ? '' : ` (your commands run in ${ours})`}`;
}

/** Where the agent is. The date, git state and commands are as of the epoch's start, and do not start a new one. */
export function environmentSection(root: string, env: Environment): PromptSection {
  return {
    name: 'environment',
    key: root,
    async render(): Promise<string> {
      const preferred = findPreferences(env).map(({ command, insteadOf }) =>
        insteadOf ? `${command} (for ${insteadOf})` : command,
      );
      return [
        '# Environment',
        `Folder: ${root}`,
        `OS: ${process.platform === 'darwin' ? 'macOS' : os.type()} (${os.arch()})`,
        shellLine(env),
        `Git: ${await gitState(root, env)}`,
        `Date: ${today()}`,
        ...(preferred.length ? [`Preferred commands: ${preferred.join(', ')}`] : []),
      ].join('\n');
    },
  };
}
