import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { statExisting } from '../../platform/fs/file-errors.ts';
import { entryPath, isWithin } from '../../platform/fs/paths.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { ToolContext } from '../../protocol/tool.ts';
import type { Workspace } from '../../protocol/workspace.ts';

/** A file, folder or link that is about to be moved or deleted. A link is never its target. */
export interface DirectoryEntry {
  file: string;
  name: string;
  stats: fs.Stats;
}

export function findEntry(workspace: Workspace, path: string): DirectoryEntry {
  const file = entryPath(workspace.resolve, path);
  const stats = statExisting(workspace, file);
  const isAddedFolder = stats.isDirectory() && workspace.contains(file) && !workspace.contains(dirname(file));
  if (isAddedFolder || isWithin(file, workspace.root)) {
    throw new CairnError(`${file} is the workspace or holds it, so it cannot be moved or deleted.`);
  }
  return { file, name: workspace.relative(file), stats };
}

/** The gate judges a link by its target. One that leads into the workspace from outside needs its own yes. */
export async function permitEntry({ file, stats }: DirectoryEntry, { workspace, permit }: ToolContext): Promise<void> {
  if (stats.isSymbolicLink() && workspace.contains(file) && !workspace.contains(dirname(file))) {
    await permit({ writes: [dirname(file)] });
  }
}

/** Everything under a folder that is not itself a folder, ignored or not. Follows no link. */
export async function* filesUnder(folder: string, signal: AbortSignal): AsyncGenerator<string> {
  signal.throwIfAborted();
  for (const child of await fs.promises.readdir(folder, { withFileTypes: true })) {
    const file = join(folder, child.name);
    if (child.isDirectory()) yield* filesUnder(file, signal);
    else yield file;
  }
}
