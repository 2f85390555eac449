import fs from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { statEntry } from '../fs/paths.ts';
import { findRepository } from '../git/repository.ts';

const GUARDED_NAMES = ['.git', '.cairn', '.mcp.json'];
const SEARCH_DEPTH = 3;
const MAX_FOLDERS = 2000;
/** Marks a placeholder, so that one which a killed Cairn left behind is known for what it is. */
const STICKY = 0o1000;

/** Git fails on a folder in place of these, so each has a file for a placeholder, with text that changes nothing. */
const NEUTRAL_TEXTS = new Map([
  ['commondir', './\n'],
  ['config.worktree', ''],
]);

/** How many running commands rely on each placeholder. Removing it would lift their protection. */
const placeholders = new Map<string, number>();

export interface Guard {
  /** What a command must not change. */
  paths: string[];
  release(): void;
}

/**
 * Finds what could make git or Cairn run something later, outside the sandbox. Linux can only protect a path that
 * exists, so an empty folder or a neutral file, which git does not show, stands in for a missing one until `release`.
 */
export async function guardFolders(folders: readonly string[]): Promise<Guard> {
  const nested = (await Promise.all(folders.map(findGuarded))).flat();
  const atTop = folders.flatMap((folder) => GUARDED_NAMES.map((name) => join(folder, name)));
  const shared = folders.flatMap((folder) => findRepository(folder)?.commonDir ?? []).flatMap(gitControls);
  const paths = [...new Set([...[...atTop, ...nested].flatMap(controlsOf), ...shared])];
  const held = process.platform === 'linux' ? paths.filter(hold) : [];
  return { paths, release: () => held.forEach(release) };
}

/** Where a git folder, and those of its submodules and worktrees, take their settings and hooks from. */
function gitControls(gitDir: string): string[] {
  const inGitDir = (folder: string, ...names: string[]): string[] =>
    [...names, ...NEUTRAL_TEXTS.keys()].map((name) => join(folder, name));
  return [
    ...inGitDir(gitDir, 'hooks', 'config'),
    ...gitDirsUnder(join(gitDir, 'worktrees')).flatMap((folder) => inGitDir(folder)),
    ...gitDirsUnder(join(gitDir, 'modules')).flatMap(gitControls),
  ];
}

/** A submodule's name can have slashes. */
function gitDirsUnder(folder: string): string[] {
  try {
    return fs
      .readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map((entry) => join(folder, entry.name))
      .flatMap((path) => (fs.existsSync(join(path, 'HEAD')) ? [path] : gitDirsUnder(path)));
  } catch {
    return [];
  }
}

/** The rest of a repository stays writable, so that commits work. */
function controlsOf(path: string): string[] {
  return basename(path) === '.git' && fs.existsSync(join(path, 'HEAD')) ? gitControls(path) : [path];
}

async function findGuarded(top: string): Promise<string[]> {
  const found: string[] = [];
  const queue = [{ folder: top, depth: 0 }];
  for (const { folder, depth } of queue) {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch((): fs.Dirent[] => [])) {
      const path = join(folder, entry.name);
      const searched = entry.isDirectory() && entry.name !== 'node_modules' && depth < SEARCH_DEPTH;
      if (GUARDED_NAMES.includes(entry.name)) found.push(path);
      else if (searched && queue.length < MAX_FOLDERS) queue.push({ folder: path, depth: depth + 1 });
    }
  }
  return found;
}

/** Whether the path is a placeholder, now held. */
function hold(path: string): boolean {
  try {
    if (!statEntry(path)) makePlaceholder(path);
    if (!((statEntry(path)?.mode ?? 0) & STICKY)) return false;
  } catch {
    // Where Cairn cannot make it, neither can the command.
    return false;
  }
  if (placeholders.size === 0) process.on('exit', removeAll);
  placeholders.set(path, (placeholders.get(path) ?? 0) + 1);
  return true;
}

function makePlaceholder(path: string): void {
  const text = NEUTRAL_TEXTS.get(basename(path));
  if (text !== undefined) fs.writeFileSync(path, text, { flag: 'wx', mode: STICKY | 0o644 });
  else if (basename(path) !== 'config') fs.mkdirSync(path, STICKY | 0o755);
}

function release(path: string): void {
  const others = (placeholders.get(path) ?? 1) - 1;
  if (others > 0) placeholders.set(path, others);
  else remove(path);
}

function removeAll(): void {
  for (const path of placeholders.keys()) remove(path);
}

function remove(path: string): void {
  placeholders.delete(path);
  if (placeholders.size === 0) process.off('exit', removeAll);
  try {
    const text = NEUTRAL_TEXTS.get(basename(path));
    if (text === undefined) fs.rmdirSync(path);
    else if (fs.readFileSync(path, 'utf8') === text) fs.unlinkSync(path);
  } catch {
    // It has gone, or the user has put something in it.
  }
}
