import fs from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { attempt } from '../../platform/fs/file-errors.ts';
import { realSpelling } from '../../platform/fs/look-alike.ts';
import { entryPath, isWithin, statEntry } from '../../platform/fs/paths.ts';
import type { Display } from '../../protocol/display.ts';
import { CairnError, codeOf } from '../../protocol/errors.ts';
import { defineTool, type ToolContext } from '../../protocol/tool.ts';
import { type DirectoryEntry, filesUnder, findEntry, permitEntry } from './entry.ts';
import { repairMove } from './repairs.ts';

const input = z.object({ from: z.string(), to: z.string() });

interface Move {
  source: DirectoryEntry;
  target: string;
  targetName: string;
  files: string[];
  display: Display;
}

export const moveTool = defineTool({
  name: 'move',
  kind: 'move',
  approvalTitle: 'Move this?',
  shows: 'files',
  description: 'Move or rename a file or folder. `to` is its full new path and must not exist.',
  input,
  repair: repairMove,
  locate({ from, to }, workspace) {
    // The new name is meant as written: a move is how an odd name gets a plain one.
    const folder = to.slice(0, to.lastIndexOf('/') + 1);
    return {
      from: realSpelling(workspace, from),
      to: (folder && realSpelling(workspace, folder)) + to.slice(folder.length),
    };
  },
  subject: ({ from, to }, workspace) => `${workspace.relative(from)} → ${workspace.relative(to)}`,
  touches: ({ from, to }) => ({ writes: [from, to] }),
  preview: (args, context) => attempt(`move ${args.from}`, async () => (await planMove(args, context)).display),
  run: (args, context) =>
    attempt(`move ${args.from}`, async () => {
      const { source, target, targetName, files, display } = await planMove(args, context);
      await permitEntry(source, context);
      await relocate(source.file, target);
      if (!statEntry(target)) throw new CairnError(`${targetName} is missing after the move.`);
      for (const file of files) {
        const fingerprint = context.seen.get(file);
        if (!fingerprint) continue;
        context.seen.delete(file);
        context.seen.set(target + file.slice(source.file.length), fingerprint);
      }
      return { text: `Moved ${source.name} to ${targetName}.`, display };
    }),
});

async function planMove({ from, to }: z.infer<typeof input>, context: ToolContext): Promise<Move> {
  const { workspace } = context;
  const source = findEntry(workspace, from);
  const target = entryPath(workspace.resolve, to);
  const targetName = workspace.relative(target);
  if (target === source.file) throw new CairnError(`${source.name} is already there. Give a different new path.`);
  const existing = statEntry(target);
  if (existing?.isDirectory() ? !isRecasing(source, target) : to.endsWith('/') && !source.stats.isDirectory()) {
    throw new CairnError(`${to} is a folder. Give the full new path, with the name at its end.`);
  }
  if (existing && !isRecasing(source, target)) {
    throw new CairnError(`${targetName} already exists. Delete it first, or choose another name.`);
  }
  if (isWithin(source.file, target)) throw new CairnError(`${source.name} cannot be moved into itself.`);
  const files = await movedFiles(source, context);
  const note = source.stats.isDirectory() ? { note: 'folder' } : {};
  const diff = { path: targetName, from: source.name, added: 0, removed: 0, hunks: [], ...note };
  return { source, target, targetName, files, display: { kind: 'diff', files: [{ ...diff, status: 'moved' }] } };
}

/** Where names ignore case, `a` to `A` finds the file itself at the new name. */
function isRecasing({ file }: DirectoryEntry, target: string): boolean {
  if (file.toLowerCase() !== target.toLowerCase()) return false;
  return !fs.readdirSync(dirname(target)).some((name) => target.endsWith(`/${name}`));
}

/** Refuses a file that a rule hides, since it would escape the rule under a new name. */
async function movedFiles(
  { file, stats }: DirectoryEntry,
  { workspace, canRead, signal }: ToolContext,
): Promise<string[]> {
  if (stats.isSymbolicLink()) return [];
  const files: string[] = [];
  for await (const each of stats.isDirectory() ? filesUnder(file, signal) : [file]) {
    if (!canRead(each)) throw new CairnError(`A deny rule hides ${workspace.relative(each)}, so it cannot be moved.`);
    files.push(each);
  }
  return files;
}

async function relocate(source: string, target: string): Promise<void> {
  await fs.promises.mkdir(dirname(target), { recursive: true });
  try {
    await fs.promises.rename(source, target);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    const exactly = { recursive: true, force: false, preserveTimestamps: true, verbatimSymlinks: true };
    await fs.promises.cp(source, target, { ...exactly, errorOnExist: true });
    await fs.promises.rm(source, { recursive: true });
  }
}
