import fs from 'node:fs';
import path from 'node:path';
import { CairnError } from '../../protocol/errors.ts';
import type { Touches } from '../../protocol/tool.ts';
import type { Workspace } from '../../protocol/workspace.ts';

/** The longest ending of a path that names something in the workspace. */
function endingInside(written: string, workspace: Workspace): string | undefined {
  const names = written.split('/').filter((name) => name && name !== '..');
  return names.map((_, from) => names.slice(from).join('/')).find((ending) => fs.existsSync(workspace.resolve(ending)));
}

/**
 * Small models make up a folder for the project, such as /home/user, or misremember the real one. Asking the user about
 * such a path helps nobody, and a refusal makes the model give up. So it is told which file it most likely meant.
 */
export function rejectMisplacedPaths({ reads = [], lists = [], writes = [] }: Touches, workspace: Workspace): void {
  for (const written of [...reads, ...lists, ...writes]) {
    const resolved = workspace.resolve(written);
    // A new file in a folder that is really there may well be meant.
    if (workspace.contains(written) || fs.existsSync(writes.includes(written) ? path.dirname(resolved) : resolved))
      continue;
    const meant = endingInside(written, workspace);
    if (meant)
      throw new CairnError(
        `${written} does not exist, and is outside the project. Did you mean ${meant}? Send the call again with that path.`,
      );
  }
}

/** What a model can do about a path outside the workspace, when there was nobody to allow it. */
export function adviceOnOutside(
  { reads = [], lists = [], writes = [] }: Touches,
  workspace: Workspace,
  bashReaches: boolean,
): string | undefined {
  const outside = [...reads, ...lists, ...writes].find((written) => !workspace.contains(written));
  if (!outside) return undefined;
  return [
    `${outside} is outside the project. For a file of the project, give its relative path, such as ${path.basename(outside)}.`,
    'The user can let the file tools reach another folder with --add-dir.',
    ...(bashReaches ? ['Commands run unconfined here, so if the task needs that path, bash can reach it.'] : []),
  ].join(' ');
}
