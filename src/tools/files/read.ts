import * as z from 'zod';
import { realSpelling } from '../../platform/fs/look-alike.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import { defineTool, MAX_RESULT_BYTES, type ToolContext, type ToolResult } from '../../protocol/tool.ts';
import type { PageOptions } from './page.ts';
import { repairRead } from './repairs.ts';
import { closingLines, type TextView, viewFile } from './view.ts';

const DEFAULT_LINES = 2000;
const MAX_PATHS = 20;
/** Room for each file's heading and closing hint. */
const FRAME_BYTES = 600;

const input = z
  .object({
    path: z.string().optional(),
    paths: z.array(z.string()).max(MAX_PATHS).optional(),
    offset: z.int().min(0).optional().describe('First line, from 1'),
    limit: z.int().min(1).optional(),
    pages: z.string().refine(isPageRange, 'expected the pages of a PDF, such as "3" or "2-9"').optional(),
  })
  .refine((args) => pathsOf(args).length > 0, 'Give `path`, or `paths` for several files.');

export const readTool = defineTool({
  name: 'read',
  kind: 'read',
  shows: 'files',
  description: 'Read a text file, notebook or PDF as numbered lines, or view an image. Use paths for several.',
  input,
  repair: repairRead,
  locate: ({ path, paths, ...rest }, workspace) => ({
    ...(path && { path: realSpelling(workspace, path) }),
    ...(paths && { paths: paths.map((each) => realSpelling(workspace, each)) }),
    ...rest,
  }),
  subject: (args, workspace) => pathsOf(args).map(workspace.relative).join(', '),
  touches: (args) => ({ reads: pathsOf(args) }),
  async run(args, context) {
    const paths = pathsOf(args);
    const maxBytes = MAX_RESULT_BYTES / paths.length - FRAME_BYTES;
    const options = {
      offset: args.offset || 1,
      limit: args.limit ?? DEFAULT_LINES,
      maxBytes,
      pages: args.pages || undefined,
    };
    const [only] = paths;
    return only && paths.length === 1 ? readOne(only, options, context) : readSeveral(paths, options, context);
  },
});

function isPageRange(range: string): boolean {
  const [, first, last = first] = /^\s*([1-9]\d*)\s*(?:-\s*(\d+)\s*)?$/.exec(range) ?? [];
  // Some models fill every optional argument with an empty string.
  return range === '' || Number(last) >= Number(first);
}

function pathsOf({ path, paths = [] }: { path?: string; paths?: string[] }): string[] {
  return [...new Set([path ?? '', ...paths])].filter(Boolean);
}

async function readOne(path: string, options: PageOptions, context: ToolContext): Promise<ToolResult> {
  const { workspace, seen, signal } = context;
  const view = await viewFile(workspace, path, options, signal);
  const result =
    'images' in view
      ? {
          text: `Image ${workspace.relative(path)} (${view.images[0].mediaType}). ${view.note ?? ''}`.trim(),
          images: view.images,
        }
      : { text: numbered(view, options.offset) };
  seen.set(workspace.resolve(path), view.fingerprint);
  return result;
}

/** One file's failure does not cost the others. */
async function readSeveral(paths: string[], options: PageOptions, context: ToolContext): Promise<ToolResult> {
  const results: ToolResult[] = [];
  for (const path of paths) {
    context.signal.throwIfAborted();
    const result = await readOne(path, options, context).catch((error) => ({ ok: false, text: messageOf(error) }));
    results.push({ ...result, text: `==> ${context.workspace.relative(path)} <==\n${result.text}` });
  }
  const images = results.flatMap((result) => result.images ?? []);
  return {
    ok: results.some((result) => result.ok !== false),
    text: results.map((result) => result.text).join('\n\n'),
    ...(images.length > 0 && { images }),
  };
}

function numbered(view: TextView, offset: number): string {
  const { lines, reached } = view.page;
  if (reached === 0) return '[The file is empty.]';
  if (lines.length === 0) throw new CairnError(`The file ends at line ${reached}, before offset ${offset}.`);
  return [...lines.map((line, index) => `${offset + index}\t${line}`), ...closingLines(view, offset)].join('\n');
}
