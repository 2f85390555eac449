import { messageOf, RefusedError } from '../../protocol/errors.ts';
import type { Turn } from '../../protocol/turn.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import type { Past } from '../undo/index.ts';
import type { CheckSettings } from './check.ts';
import { definingFiles } from './detect/definition.ts';
import { detectChecks } from './detect/detect.ts';
import { textAt } from './detect/manifests.ts';
import type { Replay } from './replay.ts';
import type { Approvals } from './run-check.ts';

export const INSTALLED = /(^|\/)(node_modules|\.?venv)(\/|$)/;
/** Ignored folders that are built from one version of the code. */
export const BUILD_OUTPUT = /(^|\/)(dist|build|out|lib|\.next|\.output)$/;

/** What a baseline, a proof or a bisection works with. */
export interface Inquiry {
  workspace: Workspace;
  settings: CheckSettings;
  replay: Replay;
  approvals: Approvals;
  past: Past;
  /** The first step of the change in question. */
  step: number;
  turn: Turn;
}

/** Whatever stops an inquiry, bar an interrupt, is the reason why its verdict is unknown. */
export function reasonOf(error: unknown, { signal }: Turn): string {
  signal.throwIfAborted();
  return error instanceof RefusedError ? 'it was not allowed to run' : messageOf(error);
}

/** Relative to the workspace. */
export function definitionOf(command: string, workspace: Workspace): string[] {
  return definingFiles(command, workspace).map((file) => workspace.relative(file));
}

/** Throws unless the command's scripts, and these other files, stay inside a copy. */
export async function ensureMovable(
  command: string,
  { workspace, replay }: Inquiry,
  others: string[] = [],
): Promise<void> {
  // A copy rewrites the launchers of what is installed.
  for (const file of [...definitionOf(command, workspace), ...others].filter((each) => !INSTALLED.test(each)))
    await replay.refuseOriginal(file, textAt(workspace.resolve(file)));
}

/** The project's build, unless its other commands build for themselves. */
export function separateBuild(root: string): string | undefined {
  const command = detectChecks(root).find(({ name }) => name === 'build')?.command;
  return command && !/^(cargo|go) /.test(command) ? command : undefined;
}
