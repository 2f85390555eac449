import os from 'node:os';
import path from 'node:path';
import { followLinks } from '../../platform/fs/paths.ts';
import { CairnError, codeOf } from '../../protocol/errors.ts';
import { loadFolders } from '../copies/index.ts';

/** Holds every scratch folder, so that one rule hides them all from an attempt. */
export function scratchShelf(): string {
  return path.join(followLinks(os.tmpdir()), `cairn-lessons-${process.getuid?.()}`);
}

/** An empty folder, with links resolved. Those that a killed Cairn left go now. */
export async function newScratchFolder(): Promise<string> {
  const { claimFolder, sweep } = await loadFolders();
  try {
    const folder = claimFolder(scratchShelf());
    await sweep(scratchShelf()).catch(() => {});
    return folder;
  } catch (error) {
    if (error instanceof CairnError) throw error;
    throw new CairnError(`Cannot make a folder in ${os.tmpdir()} (${codeOf(error)}). Set TMPDIR to another place.`);
  }
}

/** What cannot be removed is left for the next Cairn, and must not cost a result. */
export async function removeScratchFolder(folder: string): Promise<void> {
  await (await loadFolders()).removeTree(folder).catch(() => {});
}

export async function withScratchFolder<Result>(use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await newScratchFolder();
  try {
    return await use(folder);
  } finally {
    await removeScratchFolder(folder);
  }
}
