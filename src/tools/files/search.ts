import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { decodeText } from '../../platform/fs/encoding.ts';
import { attempt, requireRegular, statExisting } from '../../platform/fs/file-errors.ts';
import { realSpelling } from '../../platform/fs/look-alike.ts';
import { recordPath, ripgrep } from '../../platform/fs/ripgrep.ts';
import { showStrays } from '../../platform/fs/stray-bytes.ts';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool, type ToolContext } from '../../protocol/tool.ts';
import { globFilter } from './glob.ts';
import { repairSearch } from './repairs.ts';
import { findSkipped } from './skipped.ts';

const MAX_MATCHES = 200;
const MAX_FILES = 1000;
const MAX_BYTES = 40_000;
const MAX_COLUMNS = 400;
const MAX_CONTEXT = 50;

const input = z.object({
  pattern: z.string().min(1),
  path: z.string().optional(),
  glob: z.string().optional(),
  literal: z.boolean().optional(),
  ignore_case: z.boolean().optional(),
  context: z.int().min(0).optional().describe('Lines around a match'),
  output: z.enum(['files', 'count']).optional(),
  limit: z
    .int()
    .refine((most) => most > 0, 'expected 1 or more')
    .optional(),
});
type SearchArgs = z.infer<typeof input>;

export const searchTool = defineTool({
  name: 'search',
  kind: 'search',
  shows: 'files',
  description: 'Search file contents by regex (ripgrep). Skips ignored and binary files.',
  input,
  repair: repairSearch,
  locate: (args, workspace) => (args.path ? { ...args, path: realSpelling(workspace, args.path) } : args),
  subject: ({ pattern, path, glob }, workspace) =>
    path || glob ? `${pattern} in ${join(workspace.relative(path ?? '.'), glob ?? '')}` : pattern,
  touches: ({ path }) => ({ reads: [path || '.'] }),
  async run(args, context) {
    if (args.pattern.includes('\0')) throw new CairnError('A pattern cannot hold a NUL character. Write \\x00.');
    const name = context.workspace.relative(args.path ?? '.');
    return { text: await attempt(`search ${name}`, () => search(args, name, context)) };
  },
});

async function search(args: SearchArgs, name: string, context: ToolContext): Promise<string> {
  const { workspace, signal, canRead } = context;
  const target = workspace.resolve(args.path ?? '.');
  const stats = statExisting(workspace, target);
  if (!stats.isDirectory()) {
    requireRegular(stats, name);
    const place = { cwd: dirname(target), operand: `./${basename(target)}`, nameOf: () => name };
    return (await matchingLines(args, place, context)) || 'No matches.';
  }
  const wanted = args.glob ? await globFilter(args.glob, name, target) : undefined;
  const place = { cwd: target, operand: './', nameOf: (file: string) => join(name, file), wanted };
  const found = await matchingLines(args, place, context);
  if (found) return found;
  const readable = (file: string): boolean => wanted?.(file) !== false && canRead(join(target, file));
  const skipped = await findSkipped(target, name, signal, readable);
  if (!skipped.all) return `No matches.${skipped.note}`;
  // Whoever names a folder whose files are all ignored means those files.
  return (await matchingLines(args, { ...place, ignored: true }, context)) || 'No matches.';
}

interface Place {
  cwd: string;
  operand: string;
  nameOf(file: string): string;
  wanted?: (file: string) => boolean;
  /** Searches ignored files too. */
  ignored?: boolean;
}

async function matchingLines(args: SearchArgs, place: Place, { signal, canRead }: ToolContext): Promise<string> {
  const { cwd, operand, nameOf, wanted, ignored } = place;
  const most = Math.min(args.limit ?? Infinity, args.output ? MAX_FILES : MAX_MATCHES);
  /** The lines to show for each file that ripgrep named; undefined for one that is left out. */
  const found = new Map<string, string[] | undefined>();
  let matches = 0;
  let bytes = 0;
  let full = false;
  const onRecord = lineReader((file, line) => {
    if (!found.has(file)) found.set(file, wanted?.(file) !== false && canRead(join(cwd, file)) ? [] : undefined);
    const lines = found.get(file);
    if (!lines) return true;
    const isMatch = args.output !== undefined || /^\d+:/.test(line);
    const shown = args.output === 'files' ? nameOf(file) : `${nameOf(file)}${isMatch ? ':' : '-'}${line}`;
    matches += Number(isMatch);
    bytes += Buffer.byteLength(shown) + 1;
    full = matches > most || bytes > MAX_BYTES;
    if (!full) lines.push(shown);
    return !full;
  });
  const flags = [...flagsFor(args), ...(ignored ? ['--no-ignore'] : [])];
  await ripgrep([...flags, '--', operand], { cwd, signal, separator: '\n', onRecord });

  const lines = [...found.keys()].sort().flatMap((file) => found.get(file) ?? []);
  if (full) lines.push('[There are more matches. Narrow the pattern, path or glob.]');
  return lines.join('\n');
}

function flagsFor({ pattern, glob = '', literal, ignore_case, context = 0, output }: SearchArgs): string[] {
  // A file type spares ripgrep the other files and, unlike a glob, leaves ignore rules in force.
  const extension = /^(?:\*\*\/)?(\*\.(?:\w+|\{\w+(?:,\w+)+\}))$/.exec(glob)?.[1];
  return [
    ...['--line-number', '--with-filename', '--no-heading', '--no-context-separator', '--crlf'],
    ...[`--max-columns=${MAX_COLUMNS}`, '--max-columns-preview', `--context=${Math.min(context, MAX_CONTEXT)}`],
    literal ? '--fixed-strings' : '--engine=auto',
    ...(output ? ['--count'] : []),
    ...(ignore_case ? ['--ignore-case'] : []),
    ...(/\n|\\n|^\(\?s\)/.test(pattern) ? ['--multiline'] : []),
    ...(extension ? [`--type-add=wanted:${extension}`, '--type=wanted'] : []),
    ...['--regexp', pattern],
  ];
}

/** Splits ripgrep's `file NUL line` records. One with no NUL is a notice, or a name that holds a newline. */
function lineReader(onLine: (file: string, line: string) => boolean): (record: string) => boolean {
  let nameStart = '';
  return (record) => {
    const nul = record.indexOf('\0');
    if (nul < 0) {
      nameStart = / byte around offset \d+\)\r?$/.test(record) ? '' : `${nameStart}${record}\n`;
      return true;
    }
    const file = recordPath(nameStart + record.slice(0, nul));
    nameStart = '';
    const line = decodeText(Buffer.from(record.slice(nul + 1).replace(/\r$/, ''), 'latin1'));
    return !line || onLine(file, line.encoding === 'utf-8-strays' ? showStrays(line.text) : line.text);
  };
}
