import { join } from 'node:path';
import * as z from 'zod';
import { attempt, statExisting } from '../../platform/fs/file-errors.ts';
import { listFiles } from '../../platform/fs/files.ts';
import { realSpelling } from '../../platform/fs/look-alike.ts';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool } from '../../protocol/tool.ts';
import { globFilter } from './glob.ts';
import { formatListing, listFolder } from './listing.ts';
import { repairList } from './repairs.ts';
import { findSkipped } from './skipped.ts';

const DEFAULT_DEPTH = 2;

export const listTool = defineTool({
  name: 'list',
  kind: 'search',
  shows: 'files',
  description: 'List a folder (2 levels by default), or find files at any depth by glob. Skips ignored files.',
  input: z.object({
    path: z.string().optional(),
    glob: z.string().optional().describe('Like *.ts or src/**/*.{js,jsx}'),
    depth: z.int().min(1).optional(),
  }),
  repair: repairList,
  locate: (args, workspace) => (args.path ? { ...args, path: realSpelling(workspace, args.path) } : args),
  subject: ({ path = '.', glob = '' }, workspace) => join(workspace.relative(path), glob),
  touches: ({ path }) => ({ lists: [path || '.'] }),
  run({ path = '.', glob, depth }, { workspace, signal }) {
    const name = workspace.relative(path);
    return attempt(`list ${name}`, async () => {
      const folder = workspace.resolve(path);
      if (!statExisting(workspace, folder).isDirectory()) throw new CairnError(`${name} is not a folder. Use read.`);
      if (!glob) return { text: await listFolder(folder, name, depth ?? DEFAULT_DEPTH, signal) };
      const keep = await globFilter(glob, name, folder);
      let files = await listFiles(folder, signal, { depth, keep });
      const skipped = files.length > 0 ? undefined : await findSkipped(folder, name, signal, keep);
      if (skipped?.all) files = await listFiles(folder, signal, { depth, keep, ignored: true });
      const none = `No files match ${glob}.${skipped?.all ? '' : skipped?.note}`;
      return { text: formatListing(files.map((file) => join(name, file))) || none };
    });
  },
});
