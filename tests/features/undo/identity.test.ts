import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bash, call, edit } from '../../support/model-server.ts';
import { slash } from '../../support/slash.ts';
import { LINES, rig, treeOf } from './rig.ts';

const SMALL = { undo: { maxFileMb: 0.001 } };
const LARGE = 'x'.repeat(2000);

/** A file from outside the workspace, with the age of a real download. */
function download(r, name, text) {
  r.write(`../downloads/${name}`, text);
  fs.utimesSync(r.at(`../downloads/${name}`), 1e9, 1e9);
}

/** The contents of the files in the folder that a notice names. */
function setAside(r, notice) {
  const [, folder] = /Set aside in (\S+),/.exec(notice) ?? [];
  expect(folder).toContain(r.env.CAIRN_HOME);
  return r.sh(`find ${folder} -type f -exec cat {} + | sort`);
}

describe('bytes that Cairn cannot show it made are set aside', () => {
  test.each([
    ['renamed', [bash('mv ../downloads/x .'), bash('mkdir docs && mv x docs/y')], 'only copy\n'],
    ['put over another', [bash('mv ../downloads/x a')], 'only copy\n'],
    ['edited', [bash('mv ../downloads/x .'), edit('x', 'only', 'edited')], 'edited copy\nonly copy\n'],
    ['edited at once', [bash('mv ../downloads/x . && sed -i s/only/edited/ x')], 'edited copy\n'],
    [
      'put over another, whose inode its edit reuses',
      [bash('mv ../downloads/x a && sed -i s/only/edited/ a')],
      'edited copy\n',
    ],
    ['copied, and removed', [bash('mv ../downloads/x .'), bash('cp x y; rm x')], 'only copy\n'],
    ['as a copy', [bash('cp ../downloads/x .'), bash('rm ../downloads/x')], 'only copy\n'],
    ['with its folder', [bash('mv ../downloads .')], 'only copy\n'],
    ['from an ignored folder', [bash('mv data/precious .')], 'precious\n'],
  ])('a file that was moved in, %s', async (_, script, kept) => {
    const r = await rig({ files: { a: 'a\n', '.gitignore': 'data/', 'data/precious': 'precious\n' } });
    download(r, 'x', 'only copy\n');
    await r.say(script);
    const { notice, asked } = await r.slash('/undo');
    expect([fs.readdirSync(r.dir).sort(), r.read('a')]).toEqual([['.gitignore', 'a', 'data'], 'a\n']);
    expect([setAside(r, asked[0].reason), setAside(r, notice)]).toEqual([kept, kept]);
  });

  test('every file of a folder that was moved in, under its own name', async () => {
    const r = await rig({ files: { LICENSE: 'same' } });
    for (const [name, text] of [
      ['LICENSE', 'same'],
      ['a/x', 'twice'],
      ['b/x', 'twice'],
      ['empty', ''],
    ])
      download(r, name, text);
    const [before, made] = [treeOf(r.at('../downloads')), Date.now()];
    await expect.poll(() => Date.now() - made).toBeGreaterThan(50);
    await r.say([bash('mv ../downloads .')]);
    const [, folder] = /Set aside in (\S+),/.exec((await r.slash('/undo')).notice);
    const files = (tree) => Object.entries(tree).filter(([, what]) => !what.startsWith('folder'));
    expect(files(treeOf(`${folder}/downloads`))).toEqual(files(before));
  });

  test('what --force overwrites, and nothing that the turn wrote', async () => {
    const r = await rig({ files: { a: 'a\n', b: 'b\n' } });
    await r.say([bash('echo A > a; echo B > b')]);
    r.write('b', 'mine\n');
    expect(setAside(r, (await r.slash('/undo --force')).notice)).toBe('mine\n');
  });

  test('or else nothing is undone', async () => {
    const r = await rig();
    download(r, 'x', 'only copy\n');
    await r.say([bash('mv ../downloads/x .')]);
    r.write(`${r.env.CAIRN_HOME}/set-aside`, 'in the way');
    await expect(r.slash('/undo')).rejects.toThrow('Nothing was changed: files could not be set aside');
    expect(r.read('x')).toBe('only copy\n');
  });
});

describe('a rename is reversed as a rename', () => {
  const files = { '.gitignore': 'data/\nout/\n', 'app/main': LINES, 'app/data/rows': '1,2', 'app/video': LARGE };

  test('with all that its folder holds, the user’s later work included', async () => {
    const r = await rig({ files, settings: SMALL });
    const inodes = () => ['app/main', 'app/data', 'app/video'].map((name) => fs.statSync(r.at(name)).ino);
    const before = inodes();
    await r.say([bash('mv app web'), edit('web/main', 'line 2\n', 'new\n'), bash('mkdir web/out; touch web/out/o')]);
    r.sh('echo mine >> web/main; echo mine > web/note');
    await r.slash('/undo');
    expect([r.read('app/main'), r.read('app/note'), r.has('app/out/o')]).toEqual([`${LINES}mine\n`, 'mine\n', true]);
    expect([r.has('web'), inodes().slice(1)]).toEqual([false, before.slice(1)]);
    await r.slash('/redo');
    expect([r.has('app'), r.read('web/data/rows'), r.read('web/video')]).toEqual([false, '1,2', LARGE]);
  });

  test('after a file tool has changed something in an ignored part of it', async () => {
    const r = await rig({ files: { ...files, 'app/data/more': '3' }, settings: SMALL });
    const before = r.tree();
    await r.say([edit('app/data/rows', '1', '0'), bash('mv app web'), edit('web/data/rows', '2', '9')]);
    await r.slash('/undo');
    expect(r.tree()).toEqual(before);
  });

  test('but never over a file of which there is no copy', async () => {
    const r = await rig({ files: { video: LARGE }, settings: SMALL });
    await r.say([bash('mv video old')]);
    r.write('video', `${LARGE}2`);
    const { notice } = await r.slash('/undo --force');
    expect([r.read('old'), r.read('video'), notice]).toEqual([
      LARGE,
      `${LARGE}2`,
      expect.stringContaining('old, video'),
    ]);
  });

  test('and taking back one file of a renamed folder leaves the others', async () => {
    const r = await rig({ files: { 'app/a': 'a', 'app/b': 'b' } });
    await r.say([bash('mv app web')]);
    const { recordedFiles } = await import('../../../src/features/undo/index.ts');
    const { files } = await (await recordedFiles(r.session.features.undo.parts)).changed('turn');
    await files[0].takeBack('take back a', new AbortController().signal);
    expect([fs.readdirSync(r.at('app')), fs.readdirSync(r.at('web'))]).toEqual([['a'], ['b']]);
  });
});

test.each([
  ['an edit', [edit('a', 'one', 'two')]],
  ['a new name and an edit', [bash('ln a c'), edit('c', 'one', 'two')]],
  ['a broken link', [bash('sed -i s/one/two/ b')]],
  ['the removal of every name', [bash('rm a b')]],
])('hard links are as they were after %s', async (_, script) => {
  const r = await rig({ files: { a: 'one\n' } });
  r.sh('ln a b');
  const before = r.tree();
  await r.say(script);
  await r.slash('/undo');
  expect([r.tree(), r.sh('find . -samefile a | sort')]).toEqual([before, './a\n./b\n']);
});

test.each([[bash('echo notes/ > .gitignore')], [call('write', { path: '.gitignore', content: 'notes/' })]])(
  'a folder that one call ignores and the next removes comes back (%#)',
  async (ignoring) => {
    const r = await rig({ files: { 'notes/a': 'mine' } });
    await r.say([ignoring, bash('mkdir notes/new; mv notes/a notes/new'), bash('rm -r notes')]);
    await r.slash('/undo');
    expect([r.read('notes/a'), r.has('notes/new')]).toEqual(['mine', false]);
  },
);

test.each([
  ['delete', { path: 'videos' }],
  ['write', { path: 'videos/talk', content: 'new' }],
])('%s asks before it destroys what undo cannot hold, even in auto mode', async (tool, args) => {
  const r = await rig({ files: { 'videos/talk': LARGE }, settings: SMALL, options: { attended: true } });
  const script = [call('read', { path: 'videos/talk' }), call(tool, args)];
  const refused = await r.say(script, { answer: () => ({ choice: 'no' }) });
  expect(refused.of('approval')[0].question.reason).toMatch(/cannot bring back: videos\/talk/);
  expect(r.read('videos/talk')).toBe(LARGE);
  expect((await r.say(script, { answer: () => ({ choice: 'yes' }) })).results[1].ok).toBe(true);
});

test('/undo names a turn whose changes it could not see before it takes an earlier one, and only once', async () => {
  const r = await rig({ files: { a: '0', '.gitignore': 'data/', 'data/deep/rows': '' } });
  await r.say([edit('a', '0', '1')], { prompt: 'first' });
  await r.say([edit('a', '1', '2')], { prompt: 'second' });
  await r.say([bash('echo 1 > data/deep/rows')], { prompt: 'fill the table' });
  const { asked, notice } = await r.slash('/undo');
  for (const text of [asked[0].reason, notice])
    expect(text).toMatch(/^Undo saw no change from “fill the table”.*“second”/);
  expect((await r.slash('/undo')).notice).toMatch(/^Undid/);
});

test.each(['/rewind 4', '/rewind 4 files', '/fork 3 --files'])(
  '%s names a turn that it cannot take back',
  async (line) => {
    const r = await rig({ files: { '.gitignore': 'data/', 'data/deep/rows': '' } });
    await r.say([bash('echo 1 > data/deep/rows')], { prompt: 'fill the table' });
    await r.say([bash('echo 2 > data/deep/rows')], { prompt: 'fill it again' });
    expect((await r.slash(line)).notice).toMatch(/Undo saw no change from “fill it again” \([^)]*\), so/);
  },
);

test.each([
  ['a commit', bash('git init -q ../other'), /Not covered: git’s commits/],
  ['a file elsewhere', bash('echo 1 > ../elsewhere'), /Not covered: anything outside/],
  ['a file behind a link', bash('echo 1 >> .env'), /Not covered: anything outside/],
  ['a job', bash('touch -c none', { background: true }), /Not covered: .* in the background/],
  ['a detached command', bash('touch -c none &'), /Not covered: .* in the background/],
])('/undo says that it leaves %s, though that call changed no file here', async (_, reaching, leftover) => {
  const r = await rig({ files: { a: '0' } });
  r.sh('touch ../shared-env && ln -s ../shared-env .env');
  await r.say([reaching, bash('echo 1 > a && true 2>&1')]);
  await r.say([bash('echo 2 > a && true 2>&1')]);
  expect((await r.slash('/undo')).notice).not.toMatch(/Not covered/);
  expect((await r.slash('/undo')).notice).toMatch(leftover);
});

test('/undo names an ignored folder that a command may have written to, in a turn that also edited', async () => {
  const r = await rig({ files: { a: '0', '.gitignore': 'data/', 'data/deep/rows': '' } });
  await r.say([edit('a', '0', '1'), bash('echo 1 > data/deep/rows')]);
  expect((await r.slash('/undo')).notice).toMatch(/^Undid 1 file: a\. Not covered: data\/ \(ignored\)/);
});

describe('a file that the user saves while a command runs', () => {
  async function savedMeanwhile() {
    const r = await rig({ files: { 'my notes': 'old\n', z: 'z\n' } });
    const turn = r.say([bash('echo Z > z; while [ ! -e ../go ]; do sleep 0.02; done')]);
    await expect.poll(() => r.read('z')).toBe('Z\n');
    r.write('my notes', 'mine\n');
    r.write('../go', '');
    await turn;
    return r;
  }

  test('is set apart in the list, and set aside if it is undone', async () => {
    const r = await savedMeanwhile();
    const { asked, notice } = await r.slash('/undo');
    expect(asked[0].preview.files.map(({ path, note }) => [path, note])).toEqual([
      ['z', undefined],
      ['my notes', 'no command named it'],
    ]);
    expect([asked[0].reason, setAside(r, notice)]).toEqual([expect.stringContaining('/undo --keep'), 'mine\n']);
  });

  test.each(['/undo --keep', '/undo --keep "my notes" --force'])('is left out by %s', async (line) => {
    const r = await savedMeanwhile();
    await expect(r.slash('/undo --keep other')).rejects.toThrow('did not change other');
    await r.slash(line);
    expect([r.read('z'), r.read('my notes')]).toEqual(['z\n', 'mine\n']);
    await expect(r.slash('/undo')).rejects.toThrow('nothing to undo');
  });
});

test('a Cairn in a repository inside another’s folder waits for it, and neither undoes the other’s work', async () => {
  const r = await rig({ files: { own: '', 'web/w': 'before' } });
  r.sh('git init -q web');
  r.model.script = [bash('echo 1 > own; while [ ! -e ../go ]; do sleep 0.02; done')];
  const outer = r.start(['--yes', '-p', 'go']);
  await expect.poll(() => r.read('own')).toBe('1\n');
  const inner = r.open({ mode: 'auto' }, { cwd: r.at('web') }).start();
  inner.subscribe(({ text }) => text?.startsWith('Waiting for another Cairn') && r.write('../go', ''));
  await Promise.all([r.talk(inner, [edit('w', 'before', 'after')]), outer.exited]);
  await r.ok(['-c', '--yes', '-p', '/undo']);
  expect([r.read('own'), r.read('web/w')]).toEqual(['', 'after']);
  await slash(inner, '/undo');
  expect(r.read('web/w')).toBe('before');
});

test.each([
  ['swapped, and their contents swapped back', 'mv d t; mv f d; mv t f; mv d/a t; mv f/a d/a; mv t f/a'],
  ['renamed, with a part moved back to its old path', 'mv d g; mkdir d; mv g/a d/a'],
])('what stayed where it was is not carried off with folders that were %s', async (_, command) => {
  const r = await rig({ files: { 'd/a': 'a file\n', 'd/e': 'e\n', 'f/a/x': 'in a folder\n' } });
  const before = treeOf(r.dir);
  await r.say([bash(command)]);
  const after = treeOf(r.dir);
  await r.slash('/undo');
  expect(treeOf(r.dir)).toEqual(before);
  await r.slash('/redo');
  expect(treeOf(r.dir)).toEqual(after);
});
