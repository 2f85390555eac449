import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { readPlainText } from '../../src/platform/fs/encoding.ts';
import { diffFile } from '../../src/platform/fs/file-diff.ts';
import { listFiles } from '../../src/platform/fs/files.ts';
import { openWorkspace } from '../../src/platform/workspace.ts';
import { UsageError } from '../../src/protocol/errors.ts';
import { attach } from '../../src/tools/files/attach.ts';
import { tempDir } from '../support/temp.ts';

const open = (root, extraDirs = []) => openWorkspace({ root, extraDirs, env: { HOME: `${root}/home` } });

test('paths resolve as the kernel would resolve them', () => {
  const dir = tempDir({ 'work/a': '', 'work-two/a': '', 'out/deep/a': '' });
  fs.symlinkSync('../out/deep', `${dir}/work/link`);
  fs.symlinkSync('../out/new', `${dir}/work/dangling`);
  fs.symlinkSync('loop', `${dir}/work/loop`);
  fs.symlinkSync('missing/../spiral', `${dir}/work/spiral`);
  const workspace = open(`${dir}/work`);
  expect(['link/../x', 'dangling', 'missing/../link/b', '~/a'].map(workspace.resolve)).toEqual(
    ['out/x', 'out/new', 'out/deep/b', 'work/home/a'].map((path) => `${dir}/${path}`),
  );
  expect(['a', 'new/b', 'link/../x', 'dangling', '../work-two/a', 'loop'].filter(workspace.contains)).toEqual([
    'a',
    'new/b',
  ]);
  expect(() => workspace.resolve('loop/a')).toThrow('loop of links');
  expect(() => workspace.resolve('spiral')).toThrow('loop of links');
  expect(['', `${dir}/work/a`, 'link', 'link/a'].map(workspace.relative)).toEqual([
    '.',
    'a',
    'link',
    `${dir}/out/deep/a`,
  ]);
  expect(open(`${dir}/work`, [`${dir}/out`]).contains('link/a')).toBe(true);
});

test('a folder that is missing or a file is a usage error', () => {
  const dir = tempDir({ a: '' });
  expect(() => open(`${dir}/a`)).toThrow(UsageError);
  expect(() => open(dir, [`${dir}/gone`])).toThrow(UsageError);
});

test('a fingerprint follows content and ignores a touch', async () => {
  const workspace = open(tempDir({ a: 'one' }));
  const first = await workspace.fingerprint('a');
  fs.utimesSync(workspace.resolve('a'), 1, 1);
  expect(await workspace.fingerprint('a')).toBe(first);
  fs.writeFileSync(workspace.resolve('a'), 'two');
  expect(await workspace.fingerprint('a')).not.toBe(first);
});

test('plain text reads alike however it was saved, and a pipe or huge file is refused', () => {
  const text = '\ufeffcafé\r\nb';
  const files = {
    bom: text,
    le: Buffer.from(text, 'utf16le'),
    be: Buffer.from(text, 'utf16le').swap16(),
    latin: Buffer.from('café\nb', 'latin1'),
  };
  const dir = tempDir(files);
  for (const name of Object.keys(files)) expect(readPlainText(`${dir}/${name}`)).toBe('café\nb');
  expect(readPlainText(`${dir}/gone`)).toBeUndefined();
  execFileSync('mkfifo', [`${dir}/pipe`]);
  expect(() => readPlainText(`${dir}/pipe`)).toThrow('not a regular file');
  expect(() => readPlainText(`${dir}/bom`, 4)).toThrow('larger than 4 bytes');
});

test('a diff numbers its hunks and notes what they cannot show', () => {
  const before = Array.from({ length: 100 }, (_, index) => `${index + 1}\r\n`).join('');
  expect(diffFile('a', before, before.replace('50', 'fifty')).hunks).toEqual([
    { oldStart: 47, newStart: 47, lines: [' 47', ' 48', ' 49', '-50', '+fifty', ' 51', ' 52', ' 53'] },
  ]);
  expect(diffFile('a', undefined, 'x\n')).toMatchObject({ status: 'added', added: 1, removed: 0 });
  expect(diffFile('a', 'x\r\n', 'x').note).toBe('line endings changed; final newline removed');
  expect(diffFile('a', Buffer.of(0, 1), undefined)).toMatchObject({ status: 'deleted', note: 'binary', hunks: [] });
});

test('a diff of two large unrelated files is counted in full and shown in part', () => {
  const lines = (tag) => Array.from({ length: 30_000 }, (_, index) => `${tag}${index}\n`).join('');
  const diff = diffFile('a', lines('a'), lines('b'));
  expect(diff).toMatchObject({ added: 30_000, removed: 30_000, note: '50000 more lines not shown' });
});

test('the file listing has hidden files, and neither ignored ones nor .git', async () => {
  const dir = tempDir({ '.gitignore': 'dist\n', 'dist/a': '', '.git/config': '', 'src/é\nb.ts': '' });
  expect(await listFiles(dir, new AbortController().signal)).toEqual(['.gitignore', 'src/é\nb.ts']);
  await expect(listFiles(dir, AbortSignal.abort())).rejects.toThrow('aborted');
});

test('a file, a folder and an image can each be attached', async () => {
  const png = Buffer.from('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1');
  const workspace = open(tempDir({ 'src/a.txt': 'one\r\n', long: 'x\n'.repeat(3000), 'shot.dat': png }));
  expect((await attach(workspace, 'src/a.txt'))[0].text).toBe('<file path="src/a.txt">\none\n</file>');
  expect((await attach(workspace, 'src'))[0].text).toBe('<folder path="src">\nsrc/a.txt\n</folder>');
  expect((await attach(workspace, 'long'))[0].text).toContain('continue with offset 2001');
  expect((await attach(workspace, 'shot.dat'))[0]).toEqual({
    type: 'image',
    mediaType: 'image/png',
    data: png.toString('base64'),
  });
});
