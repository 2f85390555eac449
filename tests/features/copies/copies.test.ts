import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { NOW } from '../../../src/features/copies/index.ts';
import { readPast } from '../../../src/features/undo/index.ts';
import { rig, treeOf } from '../undo/rig.ts';

const { signal } = new AbortController();
const bash = (command: string) => ({ calls: [['bash', { command }]] });

async function copied(layout: Parameters<typeof rig>[0]) {
  const r = await rig(layout);
  const copy = await r.session.features.copies.create();
  const run = async (command: string): Promise<string> => (await copy.run(command, { signal })).output;
  const before = async (step: number) => (await readPast(r.session.features.undo.parts)).before(step, signal);
  return { r, copy, run, before };
}

test('nothing that a command does in a copy reaches the workspace, and the next move wipes it', async () => {
  const { r, copy, run } = await copied({ files: { 'lib/a.js': 'a', 'lib/b.js': 'b', 'node_modules/x/i.js': 'x' } });
  r.sh('ln -s "$PWD/lib" node_modules/absolute; ln -s ../lib node_modules/relative; ln lib/b.js hard');
  const original = r.tree();
  await copy.moveTo(NOW, signal);
  const clean = treeOf(copy.root);
  await run(`for f in node_modules/{absolute/a,relative/b,x/i}.js hard ${r.dir}/new; do echo spoilt > $f; done`);
  expect([r.tree(), await run('cat lib/* new')]).toEqual([original, 'spoilt\n'.repeat(3)]);
  await copy.moveTo(NOW, signal);
  expect(treeOf(copy.root)).toEqual(clean);

  await run('rm -r lib hard; mkdir hard; chmod 700 node_modules/x');
  fs.symlinkSync(r.at('lib'), path.join(copy.root, 'lib'));
  await copy.moveTo(NOW, signal);
  expect([treeOf(copy.root), r.tree()]).toEqual([clean, original]);
});

test('a copy goes to any checkpoint and back, and says what it cannot hold as it was', async () => {
  const files = { '.gitignore': 'dist\nnode_modules\n', a: '1', 'd/b': '2', 'dist/a': '', 'node_modules/x/i.js': '' };
  const { r, copy, run, before } = await copied({ files });
  await r.say([bash('echo 3 > a; rm -r d; ln -s a d'), bash('touch c dist/new node_modules/x/new')]);
  r.write('mine', '');
  expect(await copy.moveTo(await before(1), signal)).toEqual({
    leftOut: ['dist'],
    newer: ['node_modules'],
    unrecorded: ['mine'],
  });
  expect(await run('cat a d/b; ls')).toBe('12a\nd\nmine\nnode_modules\n');
  await copy.moveTo(NOW, signal);
  expect(treeOf(copy.root)).toEqual(r.tree());
});

test('source that differs looks newer than what was built from it', async () => {
  const { r, copy, run, before } = await copied({ files: { source: 'old' } });
  await r.say([bash('echo new > source')]);
  await copy.moveTo(await before(1), signal);
  await run('touch ../built');
  await copy.moveTo(NOW, signal);
  expect(await run('find source -newer ../built')).toBe('source\n');
});

test('launchers and editable installs lead to the copy', async () => {
  const { r, copy, run } = await copied({ files: { '.venv/pyvenv.cfg': '' } });
  r.write('.venv/lib/shop.pth', `${r.dir}/src\n${r.dir}-2/src\n`);
  r.write('.venv/bin/tool', `#!${r.dir}/.venv/bin/python\n`);
  await copy.moveTo(NOW, signal);
  const text = await run('cat .venv/lib/shop.pth .venv/bin/tool');
  expect(text).toBe(`${copy.root}/src\n${r.dir}-2/src\n#!${copy.root}/.venv/bin/python\n`);
  expect([copy.namesOriginal(text), copy.namesOriginal(copy.asOriginal(text))]).toEqual([false, true]);
});

test('a copy has the history, and a commit in it stays there', async () => {
  const { r, copy, run } = await copied({ files: { a: '1' }, git: true });
  await copy.moveTo(NOW, signal);
  await run('git -c user.name=t -c user.email=t@example.invalid commit --allow-empty -m later');
  expect([await run('git log --format=%s'), r.sh('git log --all --format=%s')]).toEqual(['later\nstart\n', 'start\n']);
});

test('a package is copied with the repository around it', async () => {
  const r = await rig({ files: { 'web/a': '', shared: 'beside' }, git: true });
  const copy = await r.session.features.copies.create(r.at('web'));
  await copy.moveTo(NOW, signal);
  expect((await copy.run('cat ../shared', { signal })).output).toBe('beside');
});

test('a copy that would pass the disk budget is refused, and an interrupted one is made afresh', async () => {
  const { r, copy } = await copied({ files: { big: 'x'.repeat(2 ** 21) }, settings: { copies: { maxDiskMb: 1 } } });
  await expect(copy.moveTo(NOW, signal)).rejects.toThrow('copies.maxDiskMb');
  r.write('big', 'small');
  await expect(copy.moveTo(NOW, AbortSignal.abort())).rejects.toThrow();
  await copy.moveTo(NOW, signal);
  expect(treeOf(copy.root)).toEqual(r.tree());
});

test("a session's copies go when it closes, and a killed process's with the next turn", async () => {
  const { r, copy } = await copied({ files: { a: '' } });
  await copy.moveTo(NOW, signal);
  const shelf = path.resolve(copy.root, '../../..');
  r.write(path.join(shelf, `${r.sh('echo $$').trim()}-1-left/tree/a`), '');
  await r.say(['Hello.']);
  await expect.poll(() => fs.readdirSync(shelf)).toHaveLength(1);
  await r.session.close();
  expect(fs.readdirSync(shelf)).toEqual([]);
});
