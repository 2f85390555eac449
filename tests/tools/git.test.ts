import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { currentBranch, findRepository } from '../../src/platform/git/repository.ts';
import { openWorkspace } from '../../src/platform/workspace.ts';
import { gitTool } from '../../src/tools/shell/git.ts';
import { tempDir, writeFiles } from '../support/temp.ts';
import { runTool, toolContext } from '../support/tool-context.ts';

beforeEach(() => void vi.stubEnv('GIT_CONFIG_GLOBAL', '/dev/null'));
afterEach(() => void vi.unstubAllEnvs());

function repository(files, overrides = {}) {
  const context = toolContext(files, overrides);
  const { root } = context.workspace;
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], { cwd: root, stdio: 'pipe' });
  git('init', '-b', 'trunk');
  git('add', '-A');
  git('commit', '-m', 'First');
  return {
    root,
    git,
    show: async (args, changes = {}) => (await runTool(gitTool, args, { ...context, ...changes })).text,
  };
}

test('status, diff and log write nothing in .git and run no configured program', async () => {
  const { root, git, show } = repository({ a: 'one\n', b: 'same\n', '.gitattributes': 'a diff=x\n' });
  for (const key of ['diff.external', 'diff.x.textconv', 'core.fsmonitor']) git('config', key, 'touch ran; true');
  writeFiles(root, { a: 'two\n' });
  fs.utimesSync(`${root}/b`, 1, 1);
  const index = fs.readFileSync(`${root}/.git/index`);
  expect(await show({ action: 'status' })).toBe('## trunk\n M a');
  expect(await show({ action: 'diff' })).toMatch(/-one\n\+two$/);
  expect(await show({ action: 'diff', staged: true })).toContain('No staged changes');
  expect(await show({ action: 'log' })).toMatch(/T: First$/);
  expect(fs.readFileSync(`${root}/.git/index`)).toEqual(index);
  expect(fs.existsSync(`${root}/ran`)).toBe(false);
});

test('a diff leaves out hidden files, stays in the workspace, and takes no path as a flag', async () => {
  const files = (text) => ({ top: text, 'app/.env': text, 'app/a': text });
  const { root, show } = repository(files('old\n'), { canRead: (file) => !file.endsWith('/app/.env') });
  writeFiles(root, files('new\n'));
  const shown = async (changes) => (await show({ action: 'diff' }, changes)).match(/^\+\+\+ .*/gm);
  expect(await shown({})).toEqual(['+++ b/app/a', '+++ b/top']);
  expect(await shown({ workspace: openWorkspace({ root: `${root}/app`, env: {} }) })).toEqual(['+++ b/a']);
  expect(await show({ action: 'diff', path: '--output=made' })).toContain('No unstaged changes');
  expect(fs.existsSync(`${root}/made`)).toBe(false);
});

test('a diff too large to save is cut and says how to see less', async () => {
  const { root, show } = repository({ a: '' });
  writeFiles(root, { a: `${'日本語'.repeat(1000)}\n`.repeat(2000) });
  const text = await show({ action: 'diff' });
  expect(Buffer.byteLength(text)).toBeLessThan(17_000_000);
  expect(text).toContain('Give a path');
});

test('a worktree shares its common folder, and a detached HEAD has no branch', () => {
  const { root, git } = repository({ 'src/a': '' });
  const other = `${tempDir()}/other`;
  git('worktree', 'add', '-b', 'feature/x', other);
  const found = findRepository(`${other}/src`);
  expect(found).toEqual({ root: other, gitDir: `${root}/.git/worktrees/other`, commonDir: `${root}/.git` });
  expect(currentBranch(found)).toBe('feature/x');
  git('checkout', '--detach');
  expect(currentBranch(findRepository(root))).toBeUndefined();
});

test('a folder with no repository gets a plain error', async () => {
  await expect(runTool(gitTool, { action: 'status' }, toolContext())).rejects.toThrow('not in a git repository');
});
