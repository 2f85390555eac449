import fs from 'node:fs';
import * as z from 'zod';
import { formatSize } from '../../platform/fs/encoding.ts';
import { diffFile } from '../../platform/fs/file-diff.ts';
import { attempt } from '../../platform/fs/file-errors.ts';
import { realSpelling } from '../../platform/fs/look-alike.ts';
import { linkTarget, statEntry } from '../../platform/fs/paths.ts';
import type { Display, FileDiff } from '../../protocol/display.ts';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool, type ToolContext } from '../../protocol/tool.ts';
import { type DirectoryEntry, filesUnder, findEntry, permitEntry } from './entry.ts';
import { repairDelete } from './repairs.ts';

const MAX_SHOWN_FILES = 100;
const MAX_SHOWN_BYTES = 1024 * 1024;

export const deleteTool = defineTool({
  name: 'delete',
  kind: 'delete',
  approvalTitle: 'Delete this?',
  shows: 'files',
  description: 'Delete a file, or a folder with all that it holds.',
  input: z.object({ path: z.string() }),
  repair: repairDelete,
  locate: (args, workspace) => ({ ...args, path: realSpelling(workspace, args.path) }),
  subject: ({ path }, workspace) => workspace.relative(path),
  touches: ({ path }) => ({ writes: [path] }),
  preview: ({ path }, context) => attempt(`delete ${path}`, () => losses(findEntry(context.workspace, path), context)),
  run: ({ path }, context) =>
    attempt(`delete ${path}`, async () => {
      const entry = findEntry(context.workspace, path);
      await permitEntry(entry, context);
      const display = await losses(entry, context);
      await fs.promises.rm(entry.file, { recursive: true });
      if (statEntry(entry.file)) throw new CairnError(`${entry.name} is back. Another program may be writing it.`);
      context.seen.delete(entry.file);
      return { text: `Deleted ${entry.name}.`, display };
    }),
});

/** What would be lost: the first files one by one, and a count of the rest. */
async function losses(entry: DirectoryEntry, { workspace, canRead, signal }: ToolContext): Promise<Display> {
  const files: FileDiff[] = [];
  let room = MAX_SHOWN_BYTES;
  const describe = (file: string): FileDiff => {
    const name = workspace.relative(file);
    const stats = fs.lstatSync(file);
    if (stats.isSymbolicLink()) return noted(name, `link to ${linkTarget(file)}`);
    if (!stats.isFile() || stats.size > room || !canRead(file)) return noted(name, formatSize(stats.size));
    room -= stats.size;
    try {
      return diffFile(name, fs.readFileSync(file), undefined);
    } catch {
      return noted(name, 'unreadable');
    }
  };
  let count = 0;
  for await (const file of entry.stats.isDirectory() ? filesUnder(entry.file, signal) : [entry.file]) {
    count += 1;
    if (count <= MAX_SHOWN_FILES) files.push(describe(file));
  }
  if (count === 0) files.push(noted(`${entry.name}/`, 'empty folder'));
  if (count > MAX_SHOWN_FILES) files.push(noted(`${entry.name}/`, `${count - MAX_SHOWN_FILES} more files`));
  return { kind: 'diff', files };
}

function noted(path: string, note: string): FileDiff {
  return { path, status: 'deleted', added: 0, removed: 0, hunks: [], note };
}
