import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Scan, scanFolder, scanTracked } from '../folder-scan.ts';
import { resolvedPath } from '../path-pattern.ts';
import type { Policy } from '../policy.ts';
import type { SimpleCommand } from './command-line.ts';
import { exists } from './expand-word.ts';
import { knownRead, type Read } from './known-read.ts';
import { locate } from './locate.ts';
import { GIT_READS, READ_PROGRAMS } from './read-programs.ts';

/** Why a command does not count as a read of the workspace, as a sentence; undefined when it does. */
export async function whyNotPlainRead(command: SimpleCommand, policy: Policy): Promise<string | undefined> {
  const { argv, words, assignments, certain } = command;
  const { workspace } = policy;
  if (assignments.length > 0) return 'This sets a variable, which can change what a program does.';
  const [name] = words;
  if (name === undefined) return undefined;
  const read = knownRead(argv, command.feeder?.argv);
  if (!read) return whyUnknown(argv);
  if (!certain) return `Cairn cannot tell in advance what ${name} will be given.`;

  const folder = locate(workspace, command.folder, read.chdir ?? '.');
  const paths = read.paths.filter((path) => path !== '/dev/null').map((path) => locate(workspace, folder, path));
  if (name === 'cd' && paths.length === 0) return 'cd goes outside the workspace.';
  const outside = [folder, ...paths].find((path) => !workspace.contains(path) && !policy.allows('read', path));
  if (outside) return `${name} looks at ${resolvedPath(workspace, outside)}, which is outside the workspace.`;
  if (argv[0] === 'git' && inBareRepository(resolvedPath(workspace, folder), policy)) {
    return 'This folder looks like a bare repository, whose settings can make git run a program.';
  }
  return (await mayStray(command, read, folder, paths, policy))
    ? `${name} could show a file that you have denied, or one outside the workspace.`
    : undefined;
}

function whyUnknown([name = '', subcommand = '']: string[]): string {
  const isGit = name === 'git';
  const canRead = isGit ? GIT_READS.has(subcommand) : name === 'find' || READ_PROGRAMS.has(name);
  const program = isGit ? `git ${subcommand}`.trim() : name;
  return canRead ? `With these options, ${program} may make changes.` : `${program} may make changes.`;
}

function inBareRepository(folder: string, policy: Policy): boolean {
  if (existsSync(join(folder, '.git')) || !policy.workspace.contains(folder)) return false;
  return existsSync(join(folder, 'HEAD')) || (folder !== '/' && inBareRepository(dirname(folder), policy));
}

/** Whether going through folders could show a denied file, or follow a link to somewhere unchecked. */
async function mayStray(
  { argv, input }: SimpleCommand,
  { descent, shows }: Read,
  folder: string,
  paths: string[],
  policy: Policy,
): Promise<boolean> {
  const guardsContents = shows === 'contents' && policy.hidesFiles();
  if (!descent || !(guardsContents || descent.follows)) return false;
  const strays = ({ entries, complete }: Scan): boolean =>
    !complete ||
    entries.some(({ path, isLink }) =>
      isLink ? descent.follows : guardsContents && policy.denialAsNamed('read', path),
    );
  if (argv[0] === 'git') return strays(await scanTracked(folder));

  const named = paths.filter(exists);
  const searchesInput = argv[0] === 'rg' && input === 'pipe';
  const roots = named.length > 0 || searchesInput ? named : [folder];
  const skip = (name: string): boolean => !descent.hidden && name.startsWith('.');
  const scans = await Promise.all(roots.map((root) => scanFolder(resolvedPath(policy.workspace, root), skip)));
  return scans.some(strays);
}
