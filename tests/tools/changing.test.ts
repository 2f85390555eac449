import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deleteTool } from '../../src/tools/files/delete.ts';
import { editTool } from '../../src/tools/files/edit.ts';
import { moveTool } from '../../src/tools/files/move.ts';
import { readTool } from '../../src/tools/files/read.ts';
import { writeTool } from '../../src/tools/files/write.ts';
import { tempDir } from '../support/temp.ts';
import { runTool, toolArgs, toolContext } from '../support/tool-context.ts';

function project(files, overrides = {}) {
  const context = toolContext(files, overrides);
  const at = (name) => `${context.workspace.root}/${name}`;
  return {
    context,
    at,
    text: (name) => fs.readFileSync(at(name), 'utf8'),
    read: (path) => runTool(readTool, { path }, context),
    edit: (path, old_string, new_string, replace_all?) =>
      runTool(editTool, { path, old_string, new_string, replace_all }, context),
    write: (path, content) => runTool(writeTool, { path, content }, context),
    move: (from, to) => runTool(moveTool, { from, to }, context),
    remove: (path) => runTool(deleteTool, { path }, context),
  };
}

test.each([
  ['CRLF, with an edit in LF', 'a\r\nb\r\nc', 'a\nb', 'a\nx\nb', 'a\r\nx\r\nb\r\nc'],
  ['mixed endings', 'a\nb\r\nc\n', 'a\nb\nc', 'A\nb\nx\nC', 'A\nb\r\nx\nC\n'],
  ['a last line with no newline', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
  ['replacement patterns', 'hi', 'hi', '$& $$ $1', '$& $$ $1'],
  ['curly quotes', '"a"', '"a"', '“a”', '“a”'],
  [
    'tabs sent as spaces',
    '\tif (a) {\n\t\tb;\n\t}\n',
    '  if (a) {\n    b;\n',
    '  if (a) {\n    if (c)\n      b;\n',
    '\tif (a) {\n\t\tif (c)\n\t\t\tb;\n\t}\n',
  ],
  ['spaces sent as tabs', 'f:\r\n    a\r\n', '\ta', '\tif b:\n\t\ta', 'f:\r\n    if b:\r\n        a\r\n'],
  ['an exact match beside a loose one', '\ta\n  a\n', '  a', '  b', '\ta\n  b\n'],
])('an edit copes with %s', async (_, before, from, to, after) => {
  const p = project({ a: before });
  await p.edit('a', from, to);
  expect(p.text('a')).toBe(after);
});

test('an edit moves no byte outside its match, in any encoding and line ending', async () => {
  const encoders = [
    (text) => Buffer.from(text),
    (text) => Buffer.from(`\ufeff${text}`),
    (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
    (text) => Buffer.from(text, 'latin1'),
  ];
  const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units) });
  const around = textOf('a', 'é', ' ', '\t', '\n', '\r\n', '\r');
  const inside = textOf('b', '$&', ' ', '\n', '\r\n');
  const p = project({});
  const property = fc.asyncProperty(
    fc.constantFrom(...encoders),
    around,
    inside,
    inside,
    around,
    async (encode, head, from, to, tail) => {
      fs.writeFileSync(p.at('a'), encode(`é${head}<${from}>${tail}`));
      await p.edit('a', `<${from.replaceAll('\r', '')}>`, `[${to}]`);
      const bytes = fs.readFileSync(p.at('a'));
      const start = encode(`é${head}[`);
      const end = encode(`]${tail}`).subarray(encode('').length);
      expect([bytes.subarray(0, start.length), bytes.subarray(-end.length)]).toEqual([start, end]);
      expect(
        bytes
          .subarray(start.length, -end.length)
          .toString()
          .replace(/[\0\r]/g, ''),
      ).toBe(to.replaceAll('\r', ''));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('an edit that is ambiguous or does not match changes nothing and says why', async () => {
  const before = '\tx = 1\nconst total = price * count;\n\tx = 1\n';
  const p = project({ a: before });
  await expect(p.edit('a', 'x = 1', 'y')).rejects.toThrow('matches 2 times (lines 1, 3)');
  await expect(p.edit('a', '    x = 1', 'y')).rejects.toThrow('matches 2 times');
  await expect(p.edit('a', 'const total = price * cnt;', 'y')).rejects.toThrow('2\tconst total = price * count;');
  const edits = ['total', 'absent'].map((old_string) => ({ old_string, new_string: 'y' }));
  await expect(runTool(editTool, { path: 'a', edits }, p.context)).rejects.toThrow('Edit 2 of 2');
  expect(p.text('a')).toBe(before);
  await p.edit('a', 'x = 1', 'y', true);
  expect(p.text('a')).toBe('\ty\nconst total = price * count;\n\ty\n');
});

test('a failed edit does not quote a file that a rule hides', async () => {
  const p = project({ a: 'KEY=secret\n' }, { canRead: () => false });
  await expect(p.edit('a', 'KEY=secre7', 'x')).rejects.toThrow(/copy the text exactly\.$/);
});

test('text that the encoding cannot hold is refused', async () => {
  const latin = Buffer.from('café\n', 'latin1');
  const p = project({ latin, a: 'x' });
  await expect(p.edit('latin', 'café', '日本')).rejects.toThrow('Latin-1');
  await expect(p.edit('a', 'x', '\ud83d')).rejects.toThrow('surrogate');
  expect([fs.readFileSync(p.at('latin')), p.text('a')]).toEqual([latin, 'x']);
});

test('modes, symbolic links and hard links survive, and a read-only file is refused', async () => {
  const p = project({ a: 'one', locked: 'one' });
  fs.chmodSync(p.at('a'), 0o755);
  fs.chmodSync(p.at('locked'), 0o444);
  fs.symlinkSync('a', p.at('soft'));
  fs.linkSync(p.at('a'), p.at('hard'));
  await p.edit('soft', 'one', '2');
  await expect(p.edit('locked', 'one', '2')).rejects.toThrow('read-only');
  expect([
    p.text('hard'),
    fs.readlinkSync(p.at('soft')),
    fs.statSync(p.at('a')).mode & 0o777,
    p.text('locked'),
  ]).toEqual(['2', 'a', 0o755, 'one']);
});

test('write replaces only content that this session has seen, and a touch is no change', async () => {
  const p = project({ a: 'one' });
  await p.edit('a', 'one', 'two');
  await expect(p.write('a', 'x')).rejects.toThrow('Read it before');
  await p.read('a');
  await p.edit('a', 'two', 'three');
  fs.utimesSync(p.at('a'), 1, 1);
  await p.write('a', 'four');
  fs.writeFileSync(p.at('a'), 'mine');
  await expect(p.write('a', 'x')).rejects.toThrow('changed since');
  expect(p.text('a')).toBe('mine');
});

test('write keeps the encoding and line endings', async () => {
  const p = project({ a: Buffer.from('\ufeffone\r\n', 'utf16le') });
  await p.read('a');
  await p.write('a', 'é\nb\n');
  expect(fs.readFileSync(p.at('a'))).toEqual(Buffer.from('\ufeffé\r\nb\r\n', 'utf16le'));
});

test('a write that runs out of room leaves the old content, and no partial new file', () => {
  const dir = tempDir({ a: 'precious' });
  const entry = new URL('../../src/platform/fs/save.ts', import.meta.url).pathname;
  const outfile = `${tempDir()}/save.cjs`;
  buildSync({ entryPoints: [entry], bundle: true, platform: 'node', outfile });
  const script = `for (const [file, before] of [['a', Buffer.from('precious')], ['b']])
    try { require(process.argv[1]).saveFile(file, before, Buffer.alloc(1e6)) } catch (error) { console.log(error.code) }`;
  const limited = ['-c', 'ulimit -f 8; exec "$@"', 'sh', process.execPath, '-e', script, outfile];
  expect(spawnSync('sh', limited, { cwd: dir, encoding: 'utf8' }).stdout).toBe('EFBIG\nEFBIG\n');
  expect([fs.readdirSync(dir), fs.readFileSync(`${dir}/a`, 'utf8')]).toEqual([['a'], 'precious']);
});

test.each([
  [editTool, { path: 'a', old_string: 'one', new_string: 'two' }],
  [writeTool, { path: 'new/b', content: 'two' }],
  [moveTool, { from: 'a', to: 'new/b' }],
  [deleteTool, { path: 'a' }],
])('the preview of $name changes nothing and equals the result', async (tool, args) => {
  const p = project({ a: 'one\n' });
  const preview = await tool.preview(toolArgs(tool, args), p.context);
  expect([fs.readdirSync(p.at('')), p.text('a')]).toEqual([['a'], 'one\n']);
  expect((await runTool(tool, args, p.context)).display).toEqual(preview);
});

test('move and delete act on a link, never on its target', async () => {
  const p = project({ 'dir/a': 'one' });
  fs.symlinkSync('dir', p.at('link'));
  await p.move('link', 'other');
  expect(fs.readlinkSync(p.at('other'))).toBe('dir');
  await p.remove('other/');
  expect([fs.readdirSync(p.at('')), p.text('dir/a')]).toEqual([['dir'], 'one']);
});

test('a link that lies outside the workspace needs permission for its folder', async () => {
  const p = project({ a: 'one' });
  const outside = tempDir();
  fs.symlinkSync(p.at('a'), `${outside}/link`);
  await p.remove(`${outside}/link`);
  expect(p.context.permits).toEqual([{ writes: [outside] }]);
});

test('a moved folder keeps what was seen, and can be deleted whole', async () => {
  const p = project({ 'dir/a': 'one' });
  await p.read('dir/a');
  await p.move('dir', 'new/dir');
  await p.write('new/dir/a', 'two');
  expect((await p.remove('new')).display.files).toMatchObject([{ path: 'new/dir/a', removed: 1 }]);
  expect(fs.readdirSync(p.at(''))).toEqual([]);
});

test('move and delete refuse to overwrite, to take the workspace, or to uncover a hidden file', async () => {
  const p = project({ a: 'one', b: 'two', 'dir/.env': '' }, { canRead: (file) => !file.endsWith('.env') });
  await expect(p.move('a', 'b')).rejects.toThrow('already exists');
  await expect(p.move('a', './a')).rejects.toThrow('is already there');
  await expect(p.move('a', 'dir')).rejects.toThrow('is a folder');
  await expect(p.move('dir', 'dir/in')).rejects.toThrow('into itself');
  await expect(p.move('dir', 'open')).rejects.toThrow('deny rule');
  for (const path of ['.', '', 'dir/..', p.at('')]) await expect(p.remove(path)).rejects.toThrow('is the workspace');
  expect([fs.readdirSync(p.at('')), p.text('b')]).toEqual([['a', 'b', 'dir'], 'two']);
});
