import { isWithin } from '../../../platform/fs/paths.ts';
import type { ActiveCall } from '../../../protocol/turn.ts';
import type { UndoEnvironment } from '../environment.ts';
import { IN_THE_BACKGROUND } from '../wording.ts';
import { reachesOutside } from './provenance.ts';

const RUNS_GIT = /(^|[\s;&|(])git\s/;
/** An `&` that ends a command, as against `&&`, `>&2` or `|&`. */
const DETACHES = /(?<![&|<>])&(\s|\)|$)/;

/** What a call's own words suggest that it will reach, beyond the files that can be compared. */
export function reachOf({ args, touches }: ActiveCall, { root, worktree, resolve }: UndoEnvironment): string[] {
  const { command = '', external } = touches;
  const isJob = typeof args === 'object' && args !== null && 'background' in args && args.background === true;
  const git = RUNS_GIT.test(command);
  return [
    git ? 'git’s commits, branches and index' : '',
    git && root !== worktree ? 'the rest of the repository' : '',
    external || !isWithin(root, resolve(touches.cwd ?? '.')) || reachesOutside(command)
      ? 'anything outside the workspace'
      : '',
    isJob || DETACHES.test(command) ? IN_THE_BACKGROUND : '',
  ].filter(Boolean);
}
