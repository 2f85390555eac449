import { runGit } from '../../platform/git/git.ts';
import { currentBranch, findRepository } from '../../platform/git/repository.ts';

/** A slow `git status` must not hold up the end of a turn. */
const PATIENCE_MS = 2000;

export function branchOf(root: string): string | undefined {
  const repository = findRepository(root);
  return repository && (currentBranch(repository) ?? 'a detached HEAD');
}

function stateOf(line: string): string {
  if (line.startsWith('??')) return 'untracked';
  if (/^(U.|.U|AA|DD)/.test(line)) return 'in conflict';
  if (line[1] === ' ') return 'staged';
  return line[1] === 'D' ? 'deleted' : 'modified';
}

/** Such as "main: 2 modified, 1 untracked". Absent outside git. */
export async function gitView(root: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const branch = branchOf(root);
  if (!branch) return undefined;
  const options = { env, signal: AbortSignal.timeout(PATIENCE_MS) };
  const { ok, stdout } = await runGit(root, ['status', '--porcelain', '--ignore-submodules=dirty'], options);
  if (!ok) return undefined;
  const counts = new Map<string, number>();
  for (const state of stdout.split('\n').filter(Boolean).map(stateOf)) counts.set(state, (counts.get(state) ?? 0) + 1);
  return `${branch}: ${[...counts].map(([state, count]) => `${count} ${state}`).join(', ') || 'clean'}`;
}
