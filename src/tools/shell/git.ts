import { join, relative } from 'node:path';
import * as z from 'zod';
import { isWithin } from '../../platform/fs/paths.ts';
import { type GitOptions, runGit } from '../../platform/git/git.ts';
import { findRepository } from '../../platform/git/repository.ts';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool, EXCERPT_BYTES, type ToolContext } from '../../protocol/tool.ts';

const LOG = ['log', '--max-count=30', '--date=short', '--format=%h %ad %an: %s'];
const STATUS = ['status', '--short', '--branch'];

export const gitTool = defineTool({
  name: 'git',
  kind: 'read',
  shows: 'files',
  description: 'Show git status, the diff (unstaged unless staged) or recent commits.',
  inlineBytes: EXCERPT_BYTES,
  input: z.object({
    action: z.enum(['status', 'diff', 'log']),
    path: z.string().optional(),
    staged: z.boolean().optional(),
  }),
  subject: ({ action, path, staged }, workspace) =>
    [action, staged && action === 'diff' && '--staged', path && workspace.relative(path)].filter(Boolean).join(' '),
  touches: ({ action, path }) => ({ [action === 'diff' ? 'reads' : 'lists']: [path || '.'] }),
  async run({ action, path = '.', staged = false }, context) {
    const { workspace, signal } = context;
    const target = workspace.resolve(path);
    const root = findRepository(target)?.root;
    if (!root) throw new CairnError(`${target} is not in a git repository.`);
    const confined = workspace.sandboxed();
    if (confined && !workspace.folders.some((folder) => findRepository(folder)?.root === root))
      throw new CairnError(`With the sandbox on, this tool reads only the workspace's own repository. Use bash.`);
    const cwd = isWithin(root, workspace.root) && isWithin(workspace.root, target) ? workspace.root : root;
    // With no pathspec at all, the log keeps its merges and empty commits.
    const paths = target === root ? [] : [`:(literal)${relative(cwd, target) || '.'}`];
    // This git is outside the sandbox, and would obey the settings of an inner repository that a command has made.
    const scope = [...(confined && action !== 'log' ? ['--ignore-submodules=dirty'] : []), '--', ...paths];
    if (action === 'diff') return { text: await diff(cwd, scope, staged, context) };
    if (action === 'log' && !(await runGit(cwd, ['rev-parse', '--verify', 'HEAD'], { signal })).ok) {
      await git(cwd, ['rev-parse'], { signal });
      return { text: 'No commits yet.' };
    }
    const text = await git(cwd, [...(action === 'log' ? LOG : STATUS), ...scope], { signal });
    const clean = action === 'status' && !text.includes('\n');
    return { text: clean ? `${text}\nNo changes.` : text || 'No commits.' };
  },
});

async function diff(cwd: string, scope: string[], staged: boolean, { canRead, signal }: ToolContext): Promise<string> {
  const command = ['diff', '--relative', '--submodule=short', ...(staged ? ['--cached'] : [])];
  const names = await git(cwd, [...command, '--name-only', '--no-renames', '-z', ...scope], {
    signal,
    maxBytes: Number.POSITIVE_INFINITY,
  });
  const hidden = names.split('\0').filter((name) => name && !canRead(join(cwd, name)));
  const excludes = hidden.map((name) => `:(exclude,literal)${name}`);
  const text = await git(cwd, [...command, ...scope, ...excludes], { signal });
  const note = hidden.length > 0 ? '[Files that a deny rule hides are left out.]' : '';
  return [text, note].filter(Boolean).join('\n') || `No ${staged ? 'staged' : 'unstaged'} changes to tracked files.`;
}

async function git(cwd: string, args: string[], options: GitOptions): Promise<string> {
  const { ok, stdout, stderr, truncated } = await runGit(cwd, args, options);
  options.signal?.throwIfAborted();
  if (!ok) throw new CairnError(`git ${args[0]} failed: ${stderr.trim()}`);
  const text = stdout.replace(/\n$/, '');
  return truncated ? `${text}\n[The output was cut. Give a path to see less at once.]` : text;
}
