import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { runGit } from '../../../platform/git/git.ts';
import { findRepository, type Repository } from '../../../platform/git/repository.ts';
import type { Environment } from '../../../protocol/environment.ts';
import { CairnError, UsageError } from '../../../protocol/errors.ts';
import { withScratchFolder } from '../scratch.ts';

const MAX_COMMITS = 1000;

export interface Commit {
  id: string;
  parents: string[];
  message: string;
}

export interface Change {
  file: string;
  deleted: boolean;
}

/** A repository's commits. Nothing here writes to the repository. */
export class History {
  private readonly repository: Repository;
  private readonly env: Environment;
  private readonly signal: AbortSignal;

  constructor(folder: string, env: Environment, signal: AbortSignal) {
    const repository = findRepository(folder);
    if (!repository) throw new UsageError(`${folder} is not in a git repository. Run this where the commits are.`);
    this.repository = repository;
    this.env = env;
    this.signal = signal;
  }

  /** One commit for a revision, and each commit of a range, oldest first. */
  async commits(revisions: string[]): Promise<Commit[]> {
    const args = ['log', '--no-walk', '--reverse', '-z', '--format=%H %P%n%B', '--end-of-options', ...revisions, '--'];
    const { ok, stdout, stderr, truncated } = await runGit(this.repository.root, args, { env: this.env });
    const named = revisions.join(' ');
    if (!ok)
      throw new UsageError(
        `Cannot read "${named}" (${stderr.trim().split('\n')[0]}). Give a commit, or a range such as HEAD~20..HEAD.`,
      );
    const records = stdout.split('\0').filter(Boolean);
    if (records.length === 0) throw new UsageError(`"${named}" holds no commit. A range is written older..newer.`);
    if (truncated || records.length > MAX_COMMITS)
      throw new UsageError(`"${named}" holds more than ${MAX_COMMITS} commits. Give a shorter range.`);
    return records.map((record) => {
      const [head = '', ...lines] = record.split('\n');
      const [id = '', ...parents] = head.trim().split(' ');
      return { id, parents, message: lines.join('\n').trim() };
    });
  }

  async changes({ id }: Commit): Promise<Change[]> {
    const args = ['diff-tree', '-r', '-z', '--no-commit-id', '--no-renames', '--name-status', id];
    const listing = await this.git(this.repository.root, args, this.env);
    return [...listing.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, status, file = '']) => ({
      file,
      deleted: status === 'D',
    }));
  }

  /**
   * Writes a commit's files into a new folder, with no history and without the project's lessons, whose graders hold
   * tests. `git archive` would drop what is marked `export-ignore`, as tests often are, so a scratch repository borrows
   * the objects and checks them out, with none of the user's hooks or filters.
   */
  async checkOut(id: string, folder: string): Promise<void> {
    fs.mkdirSync(folder, { recursive: true });
    await withScratchFolder(async (scratch) => {
      const env = { PATH: this.env.PATH, GIT_DIR: scratch, GIT_CONFIG_GLOBAL: os.devNull, GIT_CONFIG_NOSYSTEM: '1' };
      const format = id.length > 40 ? ['--object-format=sha256'] : [];
      await this.git(scratch, ['init', '--bare', '--template=', ...format], env);
      fs.writeFileSync(path.join(scratch, 'objects/info/alternates'), path.join(this.repository.commonDir, 'objects'));
      await this.git(folder, ['read-tree', '--reset', '-u', id], { ...env, GIT_WORK_TREE: folder });
    });
    if (fs.lstatSync(path.join(folder, '.cairn'), { throwIfNoEntry: false })?.isDirectory())
      fs.rmSync(path.join(folder, '.cairn/lessons'), { recursive: true, force: true });
  }

  private async git(cwd: string, args: string[], env: Environment): Promise<string> {
    const { ok, stdout, stderr } = await runGit(cwd, args, { env, signal: this.signal });
    this.signal.throwIfAborted();
    if (!ok) throw new CairnError(`git ${args[0]} failed: ${stderr.trim()}`);
    return stdout;
  }
}
