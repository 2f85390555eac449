import * as z from 'zod';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import { defineTool, MAX_RESULT_BYTES, type ToolContext, type ToolResult } from '../../protocol/tool.ts';
import type { Page, PageOptions } from './page.ts';
import { viewFile } from './view.ts';

const DEFAULT_LINES = 2000;
const MAX_PATHS = 20;
/** Room for each file's heading and closing hint. */
const FRAME_BYTES = 400;

const input = z
  .object({
    path: z.string().optional(),
    paths: z.array(z.string()).max(MAX_PATHS).optional(),
    offset: z.int().min(0).optional().describe('First line, from 1'),
    limit: z.int().min(1).optional(),
  })
  .refine((args) => pathsOf(args).length > 0, 'Give `path`, or `paths` for several files.');

export const readTool = defineTool({
  name: 'read',
  kind: 'read',
  shows: 'files',
  description: 'Read a text file as numbered lines, or view an image. Use paths for several files.',
  input,
  repair(raw) {
    if (Array.isArray(raw.path)) return { ...raw, path: undefined, paths: raw.path };
    return typeof raw.paths === 'string' ? { ...raw, paths: [raw.paths] } : raw;
  },
  subject: (args, workspace) => pathsOf(args).map(workspace.relative).join(', '),
  touches: (args) => ({ reads: pathsOf(args) }),
  async run(args, context) {
    const paths = pathsOf(args);
    const maxBytes = MAX_RESULT_BYTES / paths.length - FRAME_BYTES;
    const options = { offset: args.offset || 1, limit: args.limit ?? DEFAULT_LINES, maxBytes };
    const [only] = paths;
    return only && paths.length === 1 ? readOne(only, options, context) : readSeveral(paths, options, context);
  },
});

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
      : { text: numbered(view.page, options.offset) };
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

function numbered({ lines, more, reached }: Page, offset: number): string {
  if (reached === 0) return '[The file is empty.]';
  if (lines.length === 0) throw new CairnError(`The file ends at line ${reached}, before offset ${offset}.`);
  const body = lines.map((line, index) => `${offset + index}\t${line}`).join('\n');
  return more ? `${body}\n[The file goes on. If you need the rest, continue with offset ${reached + 1}.]` : body;
}
