import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { listTool } from '../../src/tools/files/list.ts';
import { readTool } from '../../src/tools/files/read.ts';
import { searchTool } from '../../src/tools/files/search.ts';
import { tempDir } from '../support/temp.ts';
import { runTool, toolContext } from '../support/tool-context.ts';

const textOf = (tool) => async (args, context) => (await runTool(tool, args, context)).text;
const [read, list, search] = [readTool, listTool, searchTool].map(textOf);

test('read numbers lines and says where to go on', async () => {
  const context = toolContext({ a: '\ufeffone\r\ntwo\r\nthree', empty: '' });
  expect(await read({ path: 'a' }, context)).toBe('1\tone\n2\ttwo\n3\tthree');
  expect(await read({ path: 'a', offset: 2, limit: 1 }, context)).toBe(
    '2\ttwo\n[Lines 2-2 of 3. If you need the rest, continue with offset 3.]',
  );
  expect(await read({ path: 'empty' }, context)).toBe('[The file is empty.]');
  await expect(read({ path: 'a', offset: 9 }, context)).rejects.toThrow('ends at line 3');
});

test('several files share one result, and a missing one suggests a near name', async () => {
  const long = `${'語'.repeat(100)}\n`.repeat(500);
  const context = toolContext({ a: long, b: long, 'src/config.ts': '' });
  const text = await read({ paths: ['a', 'b', 'src/confg.ts'] }, context);
  expect(Buffer.byteLength(text)).toBeLessThan(50_000);
  expect(text.match(/If you need the rest, continue with offset/g)).toHaveLength(2);
  expect(text).toContain('src/confg.ts does not exist. Did you mean src/config.ts?');
});

test('a 20 MB line and a 2 GB log give a capped page; a binary and a pipe are refused', async () => {
  const context = toolContext({
    line: Buffer.alloc(20 << 20, 'x'),
    log: 'é entry\n'.repeat(100_000),
    bin: Buffer.of(1, 0, 2),
  });
  fs.truncateSync(context.workspace.resolve('log'), 2 ** 31);
  execFileSync('mkfifo', [context.workspace.resolve('pipe')]);
  expect(await read({ path: 'line' }, context)).toMatch(/^1\tx{2000}… \[line cut/);
  expect(await read({ path: 'log', offset: 90_000, limit: 1 }, context)).toMatch(/^90000\té entry\n.*offset 90001/);
  await expect(read({ path: 'bin' }, context)).rejects.toThrow('binary file');
  await expect(read({ path: 'pipe' }, context)).rejects.toThrow('not a regular file');
  await expect(search({ pattern: 'x', path: 'pipe' }, context)).rejects.toThrow('not a regular file');
});

test('list and search skip ignored files even under a glob, and follow no link', async () => {
  const context = toolContext({
    '.gitignore': 'dist\n',
    'dist/a.ts': 'hit',
    'src/a.ts': 'hit',
    'src/deep/b.md': 'hit',
  });
  const outside = tempDir({ 'c.ts': 'hit' });
  fs.symlinkSync(outside, `${context.workspace.root}/link`);
  expect((await list({}, context)).split('\n')).toEqual([
    '.gitignore',
    'dist/ (empty or ignored)',
    `link -> ${outside}`,
    'src/a.ts',
    'src/deep/ (1 file)',
  ]);
  expect(await list({ glob: '*.ts' }, context)).toBe('src/a.ts');
  expect(await list({ path: 'dist' }, context)).toBe('dist/a.ts');
  expect(await search({ pattern: 'hit', glob: '*' }, context)).toBe('src/a.ts:1:hit\nsrc/deep/b.md:1:hit');
  expect(await search({ pattern: 'hit', glob: '*.{ts,js}' }, context)).toBe('src/a.ts:1:hit');
  expect(await search({ pattern: 'hit', path: 'src', glob: '!*.ts' }, context)).toBe('src/deep/b.md:1:hit');
});

test('search leaves out files that a rule hides', async () => {
  const files = { '.env': 'KEY=1', 'odd\n.txt': 'KEY=2', a: 'KEY' };
  const context = toolContext(files, { canRead: (file) => !/\/(\.env|odd\n\.txt)$/.test(file) });
  expect(await search({ pattern: 'KEY' }, context)).toBe('a:1:KEY');
});

test('search takes patterns and paths as text, and reads every encoding', async () => {
  const context = toolContext({
    '-v': 'before\r\n--files (\r\n',
    wide: Buffer.from('\ufeffcafé end\r\n', 'utf16le'),
    old: Buffer.from('café end\n', 'latin1'),
  });
  expect(await search({ pattern: '--files (', literal: true, path: '-v', context: 1 }, context)).toBe(
    '-v-1-before\n-v:2:--files (',
  );
  expect(await search({ pattern: 'END$', ignore_case: true }, context)).toBe('old:1:café end\nwide:1:café end');
  await expect(search({ pattern: '(' }, context)).rejects.toThrow(/unclosed group/);
});

test('a flood of matches is cut and says how to narrow it', async () => {
  const text = await search({ pattern: 'x' }, toolContext({ a: `${'x'.repeat(3000)}\n`.repeat(1000) }));
  expect(Buffer.byteLength(text)).toBeLessThan(50_000);
  expect(text).toContain('Narrow the pattern');
});
