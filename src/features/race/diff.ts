import { maskDeep } from '../../config/secrets.ts';
import type { FileDiff } from '../../protocol/display.ts';
import type { FeatureContext } from '../context.ts';
import { type Changes, loadWorktreeOperations, type Worktree } from '../worktrees/index.ts';

/** What an attempt has changed since the race began. */
export async function readAttempt(
  context: FeatureContext,
  worktree: Worktree,
): Promise<{ changes: Changes; diff: FileDiff[] }> {
  const { changesOf, diffOf, presentVersion, startingVersion } = await loadWorktreeOperations();
  const changes = await changesOf(worktree, { env: context.project.env, signal: new AbortController().signal });
  const diff = changes.files.map((name) =>
    diffOf(worktree, name, startingVersion(worktree, name), presentVersion(worktree, name), context.gate.canRead),
  );
  return { changes, diff: maskDeep(diff, context.project.providers.secrets()) };
}
