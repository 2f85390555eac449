import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { decodeText } from '../../platform/fs/encoding.ts';
import { attempt, requireRegular, statExisting } from '../../platform/fs/file-errors.ts';
import { recordPath, ripgrep } from '../../platform/fs/ripgrep.ts';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool, type ToolContext } from '../../protocol/tool.ts';
import { globFilter } from './glob.ts';

const MAX_MATCHES = 200;
const MAX_BYTES = 40_000;
const MAX_COLUMNS = 400;
const MAX_CONTEXT = 50;

const input = z.object({
  pattern: z.string().min(1),
  path: z.string().optional(),
  glob: z.string().optional(),
  literal: z.boolean().optional(),
  ignore_case: z.boolean().optional(),
  context: z.int().min(0).optional().describe('Lines around each match'),
});
type SearchArgs = z.infer<typeof input>;

export const searchTool = defineTool({
  name: 'search',
  kind: 'search',
  shows: 'files',
  description: 'Search file contents by regular expression (ripgrep). Skips ignored and binary files.',
  input,
  subject: ({ pattern, path, glob }, workspace) =>
    path || glob ? `${pattern} in ${join(workspace.relative(path ?? '.'), glob ?? '')}` : pattern,
  touches: ({ path }) => ({ reads: [path || '.'] }),
  async run(args, context) {
    if (args.pattern.includes('\0')) throw new CairnError('A pattern cannot hold a NUL character. Write \\x00.');
    const name = context.workspace.relative(args.path ?? '.');
    return { text: await attempt(`search ${name}`, () => search(args, name, context)) };
  },
});

async function search(args: SearchArgs, name: string, { workspace, signal, canRead }: ToolContext): Promise<string> {
  const target = workspace.resolve(args.path ?? '.');
  const stats = statExisting(workspace, target);
  const inFolder = stats.isDirectory();
  if (!inFolder) requireRegular(stats, name);
  const cwd = inFolder ? target : dirname(target);
  const wanted = inFolder && args.glob ? await globFilter(args.glob, name) : undefined;

  /** The lines to show for each file that ripgrep named; undefined for one that is left out. */
  const found = new Map<string, string[] | undefined>();
  let matches = 0;
  let bytes = 0;
  let full = false;
  const onRecord = lineReader((file, line) => {
    if (!found.has(file)) found.set(file, wanted?.(file) !== false && canRead(join(cwd, file)) ? [] : undefined);
    const lines = found.get(file);
    if (!lines) return true;
    const isMatch = /^\d+:/.test(line);
    const shown = `${inFolder ? join(name, file) : name}${isMatch ? ':' : '-'}${line}`;
    matches += Number(isMatch);
    bytes += Buffer.byteLength(shown) + 1;
    full = matches > MAX_MATCHES || bytes > MAX_BYTES;
    if (!full) lines.push(shown);
    return !full;
  });
  const operand = inFolder ? './' : `./${basename(target)}`;
  await ripgrep([...flagsFor(args), '--', operand], { cwd, signal, separator: '\n', onRecord });

  const lines = [...found.keys()].sort().flatMap((file) => found.get(file) ?? []);
  if (full) lines.push('[There are more matches. Narrow the pattern, path or glob.]');
  return lines.join('\n') || 'No matches.';
}

function flagsFor({ pattern, glob = '', literal, ignore_case, context = 0 }: SearchArgs): string[] {
  // A file type spares ripgrep the other files and, unlike a glob, leaves ignore rules in force.
  const extension = /^(?:\*\*\/)?(\*\.(?:\w+|\{\w+(?:,\w+)+\}))$/.exec(glob)?.[1];
  return [
    ...['--line-number', '--with-filename', '--no-heading', '--no-context-separator', '--crlf'],
    ...[`--max-columns=${MAX_COLUMNS}`, '--max-columns-preview', `--context=${Math.min(context, MAX_CONTEXT)}`],
    literal ? '--fixed-strings' : '--engine=auto',
    ...(ignore_case ? ['--ignore-case'] : []),
    ...(/\n|\\n/.test(pattern) ? ['--multiline'] : []),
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
    return !line || onLine(file, line.text);
  };
}
