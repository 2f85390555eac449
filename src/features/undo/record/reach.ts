import { join } from 'node:path';
import { isWithin } from '../../../platform/fs/paths.ts';
import type { Touches } from '../../../protocol/tool.ts';
import type { ActiveCall } from '../../../protocol/turn.ts';
import type { UndoEnvironment } from '../environment.ts';
import { IN_THE_BACKGROUND } from '../wording.ts';
import { reachesOutside, wordsIn } from './provenance.ts';

const RUNS_GIT = /(^|[\s;&|(])git\s/;
/** An `&` that ends a command, as against `&&`, `>&2` or `|&`. */
const DETACHES = /(?<![&|<>])&(\s|\)|$)/;
const MOST_WORDS = 100;
/** Such as `.venv/bin/python`, which is a link that is only run. */
const PROGRAM = /(^|\/)\.?bin\//;

/** Whether its folder, or a path that it names, is outside the workspace once links are followed. */
function leadsOutside({ command = '', cwd = '.' }: Touches, { root, resolve }: UndoEnvironment): boolean {
  const words = wordsIn(command).filter((word) => !PROGRAM.test(word));
  return ['.', ...words.slice(0, MOST_WORDS)].some((word) => {
    try {
      return !isWithin(root, resolve(join(cwd, word)));
    } catch {
      // It is no path.
      return false;
    }
  });
}

/** What a call's own words suggest that it will reach, beyond the files that can be compared. */
export function reachOf({ args, touches }: ActiveCall, environment: UndoEnvironment): string[] {
  const { root, worktree } = environment;
  const { command = '', external } = touches;
  const isJob = typeof args === 'object' && args !== null && 'background' in args && args.background === true;
  const git = RUNS_GIT.test(command);
  return [
    git ? 'git’s commits, branches and index' : '',
    git && root !== worktree ? 'the rest of the repository' : '',
    external || reachesOutside(command) || leadsOutside(touches, environment) ? 'anything outside the workspace' : '',
    isJob || DETACHES.test(command) ? IN_THE_BACKGROUND : '',
  ].filter(Boolean);
}
