import fs from 'node:fs';
import path from 'node:path';
import { followLinks } from '../../platform/fs/paths.ts';
import { CairnError } from '../../protocol/errors.ts';
import { someOf } from '../../protocol/wording.ts';
import type { ProjectContext } from '../context.ts';
import { type Folder, loadCopying } from '../copies/index.ts';
import { addBranch, removeBranch } from './branch.ts';
import { type Leaf, leavesOf, type Survey, stampOf, survey } from './survey.ts';
import type { Worktree } from './worktree.ts';

const MB = 2 ** 20;
/** Dependencies are copied whatever their size. */
const MAX_IGNORED_FILE = 20 * MB;
const MAX_IGNORED_FOLDER = 256 * MB;
const SPARE_BYTES = 512 * MB;

export interface Filling {
  project: ProjectContext;
  signal: AbortSignal;
  /** Called once the project's own files are there, which is all that a prompt needs. */
  onFiles(): void;
  /** Runs before the files are taken as the starting point. */
  setUp(): Promise<void>;
  warn(text: string): void;
}

const sizeOf = (leaves: Iterable<[string, Leaf]>): number =>
  [...leaves].reduce((sum, [, leaf]) => sum + (leaf.kind === 'file' ? leaf.size : 0), 0);

function holdsDependencies(folder: Folder): boolean {
  return (
    folder.holds === 'dependencies' ||
    [...folder.children.values()].some((entry) => entry.kind === 'folder' && holdsDependencies(entry))
  );
}

/** Takes what is ignored and large out of a survey, and names it. */
function dropLarge({ tree, ignored, folders }: Survey): string[] {
  const files = [...ignored].filter((file) => sizeOf([file]) > MAX_IGNORED_FILE).map(([name]) => name);
  for (const name of files) {
    const parents = name.split('/').slice(0, -1);
    const parent = parents.reduce<Folder>((folder, part) => {
      const child = folder.children.get(part);
      return child?.kind === 'folder' ? child : folder;
    }, tree);
    parent.children.delete(path.basename(name));
    ignored.delete(name);
  }
  const large = [...folders].filter(
    ([, folder]) => !holdsDependencies(folder) && sizeOf(leavesOf(folder)) > MAX_IGNORED_FOLDER,
  );
  for (const [name] of large) folders.delete(name);
  return [...files, ...large.map(([name]) => `${name}/`)];
}

function checkRoom(worktree: Worktree, { tree, folders }: Survey): void {
  const needed = [tree, tree, ...folders.values()].reduce((sum, folder) => sum + sizeOf(leavesOf(folder)), SPARE_BYTES);
  const { bavail, bsize } = fs.statfsSync(worktree.folder);
  if (needed > bavail * bsize)
    throw new CairnError(
      `it needs ${Math.ceil(needed / MB)} MB, and the disk has ${Math.floor((bavail * bsize) / MB)} MB free`,
    );
}

/** Clears what an earlier try has left, but for the working folder itself. */
async function clear(worktree: Worktree, { project, warn }: Filling): Promise<void> {
  const { removeTree } = await loadCopying();
  if (!worktree.record.branch && fs.readdirSync(worktree.root).length === 0 && !fs.existsSync(worktree.state('base')))
    return;
  for (const folder of [worktree.top, worktree.state('base'), worktree.state('applied')]) await removeTree(folder);
  const kept = await removeBranch(worktree, false, project.env);
  fs.mkdirSync(worktree.root, { recursive: true });
  if (kept) warn(`The commits that were made in it are on the branch ${kept}.`);
}

/** Copies the origin into a worktree, and keeps its files a second time as the base of later merges. */
export async function fill(worktree: Worktree, filling: Filling): Promise<void> {
  const { project, signal } = filling;
  const { env, paths } = project;
  const { Mirror } = await loadCopying();
  const { top, record } = worktree;
  await clear(worktree, filling);
  const excluded = [paths.data, paths.cache].map(followLinks);
  const [found] = await Promise.all([survey(record.origin, { env, signal, excluded }), addBranch(worktree, env)]);
  const large = dropLarge(found);
  if (large.length > 0 && !record.temporary)
    filling.warn(`Ignored and large, so not in the worktree: ${someOf(large)}.`);
  checkRoom(worktree, found);
  const mirror = new Mirror({ from: record.origin, to: top }, '');
  await mirror.add([['', found.tree]], signal);
  filling.onFiles();
  await mirror.add(
    [...found.folders].map(([name, folder]) => [`/${name}`, { ...folder, holds: folder.holds ?? 'output' }]),
    signal,
  );
  await filling.setUp();

  const start = await survey(top, { env, signal });
  await new Mirror({ from: top, to: worktree.state('base') }, '').add([['', start.tree]], signal);
  const stamps = [...start.own, ...start.ignored].map(([name, leaf]) => [name, stampOf(leaf), start.own.has(name)]);
  fs.writeFileSync(worktree.state('stamps.json'), JSON.stringify(stamps));
  worktree.update({ stage: 'ready', readyAt: Date.now() });
}
