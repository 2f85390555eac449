import fs from 'node:fs';
import path from 'node:path';
import { runGit } from '../../platform/git/git.ts';
import { findRepository } from '../../platform/git/repository.ts';
import type { Environment } from '../../protocol/environment.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { Worktree } from './worktree.ts';

/** Undefined when it fails. No hook runs: the user has not asked for any of this by name. */
async function git(cwd: string, args: string[], env: Environment): Promise<string | undefined> {
  const { ok, stdout } = await runGit(cwd, args, { env, hooks: false });
  return ok ? stdout : undefined;
}

let lastChange: Promise<unknown> = Promise.resolve();

/** Git reads every worktree's files to add or remove one, and fails on those that another git is still writing. */
function oneAtATime<Result>(change: () => Promise<Result>): Promise<Result> {
  const next = lastChange.then(change, change);
  lastChange = next;
  return next;
}

/** Whether a branch has commits that no other branch or tag has. */
async function hasOwnCommits(origin: string, branch: string, env: Environment): Promise<boolean> {
  const others = [`--exclude=${branch}`, '--branches', '--tags', '--remotes', 'HEAD'];
  return Boolean(await git(origin, ['rev-list', '-1', `refs/heads/${branch}`, '--not', ...others, '--'], env));
}

/** Makes the empty top folder a git worktree, with the origin's index. Outside git, and before a first commit, it does nothing. */
export function addBranch(worktree: Worktree, env: Environment): Promise<void> {
  return oneAtATime(() => add(worktree, env));
}

async function add(worktree: Worktree, env: Environment): Promise<void> {
  const { origin } = worktree.record;
  const repository = findRepository(origin);
  if (repository?.root !== origin || !(await git(origin, ['rev-parse', '--verify', 'HEAD'], env))) return;
  const taken = (await git(origin, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/cairn'], env)) ?? '';
  let branch = `cairn/${worktree.name}`;
  for (let count = 2; taken.split('\n').includes(branch); count++) branch = `cairn/${worktree.name}-${count}`;
  worktree.update({ branch });
  // Git wants an empty folder, and the session wants its own to be there at all times, so git is given another.
  const scratch = worktree.state('new', worktree.name);
  const args = ['worktree', 'add', '--quiet', '--no-checkout', '-b', branch, scratch, 'HEAD'];
  const { ok, stderr } = await runGit(origin, args, { env, hooks: false });
  const gitDir = ok && findRepository(scratch)?.gitDir;
  if (!gitDir) throw new CairnError(`git could not make the branch ${branch}: ${stderr.trim()}`);
  fs.writeFileSync(path.join(worktree.top, '.git'), `gitdir: ${gitDir}\n`);
  fs.rmSync(path.dirname(scratch), { recursive: true });
  await git(worktree.top, ['worktree', 'repair'], env);
  for (const name of fs.readdirSync(repository.gitDir).filter((name) => /^(index$|sharedindex\.)/.test(name)))
    fs.copyFileSync(path.join(repository.gitDir, name), path.join(gitDir, name));
}

/** Has git forget a worktree whose files are gone. Returns its branch, if that is kept for its commits. */
export function removeBranch(worktree: Worktree, force: boolean, env: Environment): Promise<string | undefined> {
  return oneAtATime(() => remove(worktree, force, env));
}

async function remove(worktree: Worktree, force: boolean, env: Environment): Promise<string | undefined> {
  const { origin, branch } = worktree.record;
  if (!branch || !fs.existsSync(origin)) return undefined;
  for (const folder of [worktree.top, worktree.state('new', worktree.name)])
    await git(origin, ['worktree', 'remove', '--force', folder], env);
  if (!force && (await hasOwnCommits(origin, branch, env))) return branch;
  await git(origin, ['branch', '--quiet', '-D', branch], env);
  return undefined;
}

/** Whether each of these paths is as it was committed in the worktree, and another branch has taken those commits in. */
export async function isMerged(
  { top, record }: Worktree,
  paths: readonly string[],
  env: Environment,
): Promise<boolean> {
  const { branch } = record;
  if (!branch || record.stage !== 'ready') return false;
  const unshared = await git(
    top,
    ['rev-list', '-1', 'HEAD', '--not', `--exclude=${branch}`, '--branches', '--remotes'],
    env,
  );
  const made = await git(top, ['reflog', 'show', '--format=%H', `refs/heads/${branch}`], env);
  const start = made?.trim().split('\n').at(-1);
  if (unshared !== '' || !start) return false;
  const list = async (...args: string[]): Promise<Set<string>> => new Set((await git(top, args, env))?.split('\0'));
  const committed = await list('diff', '-z', '--name-only', '--no-renames', start, 'HEAD');
  const status = await list('status', '-z', '--porcelain', '--no-renames', '--untracked-files=all');
  const dirty = new Set([...status].map((line) => line.slice(3)));
  return paths.every((file) => committed.has(file) && !dirty.has(file));
}
