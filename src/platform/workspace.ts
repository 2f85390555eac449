import os from 'node:os';
import path from 'node:path';
import { UsageError } from '../protocol/errors.ts';
import type { CommandOptions, CommandOutcome, Workspace } from '../protocol/workspace.ts';
import { fingerprintAt } from './fs/fingerprint.ts';
import { entryPath, followLinks, isWithin, statEntry } from './fs/paths.ts';
import { runShell } from './process/shell.ts';

export interface WorkspaceOptions {
  /** Like each of `extraDirs`: absolute, `~/…`, or relative to the current folder. */
  root: string;
  /** Other folders that count as inside the workspace. */
  extraDirs?: readonly string[];
  /** The user's own environment, which commands see. */
  env: NodeJS.ProcessEnv;
}

export function openWorkspace({ root: givenRoot, extraDirs = [], env }: WorkspaceOptions): Workspace {
  const locate = (given: string, base: () => string): string => {
    if (given === '~' || given.startsWith('~/')) return followLinks((env.HOME || os.homedir()) + given.slice(1));
    return followLinks(path.isAbsolute(given) ? given : `${base()}/${given}`);
  };
  const openFolder = (given: string): string => {
    const folder = locate(given, process.cwd);
    const stats = statEntry(folder);
    if (!stats) throw new UsageError(`The folder ${given} does not exist. Check the path, or create it first.`);
    if (!stats.isDirectory()) throw new UsageError(`${given} is not a folder. Name the folder that holds it.`);
    return folder;
  };
  const root = openFolder(givenRoot);
  const folders = [root, ...extraDirs.map(openFolder)];
  const resolve = (given: string): string => locate(given, () => root);

  return {
    root,
    folders,
    resolve,
    sandboxed: (): boolean => false,
    contains(given: string): boolean {
      try {
        const file = resolve(given);
        return folders.some((folder) => isWithin(folder, file));
      } catch {
        return false;
      }
    },
    relative(given: string): string {
      try {
        const entry = entryPath(resolve, given);
        const file = isWithin(root, entry) ? entry : resolve(given);
        return isWithin(root, file) ? path.relative(root, file) || '.' : entry;
      } catch {
        return given;
      }
    },
    fingerprint: async (given: string): Promise<string> => fingerprintAt(resolve(given)),
    run: (command: string, options: CommandOptions): Promise<CommandOutcome> =>
      runShell(command, { env, ...options, cwd: options.cwd ?? root }),
  };
}
