import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { bash, edit } from '../../support/model-server.ts';
import { CAIRN } from '../../support/project.ts';
import { rig } from './rig.ts';

/** Kills a real Cairn in the middle of a command, and resumes its session in this process. */
async function killDuring(r, command) {
  r.model.script = [bash(`${command}; touch ../ran; while [ -e ../ran ]; do sleep 0.1; done`)];
  const child = r.start(['--yes', '-p', 'go']);
  await expect.poll(() => r.has('../ran')).toBe(true);
  child.kill('SIGKILL');
  await child.exited;
  fs.rmSync(r.at('../ran'));
  r.session = r.cairn.resume(r.cairn.sessions.list({})[0].id);
}

test('killed in a command, the next start takes the lock at once and undoes it', async () => {
  const r = await rig({ files: { a: 'a', 'd/b': 'b' } });
  const before = r.tree();
  await killDuring(r, 'rm -r d; echo x > a; touch new');
  const { asked } = await r.slash('/undo');
  expect([r.tree(), asked[0].reason]).toEqual([before, expect.stringContaining('killed')]);
});

test('what the user edits long after the kill is not taken for the command’s work', async () => {
  const r = await rig({ files: { a: 'a', b: 'b' } });
  await killDuring(r, 'rm a');
  r.sql('UPDATE intents SET alive_at = alive_at - 3600000');
  r.write('b', 'mine');
  const { notice } = await r.slash('/undo');
  expect([r.read('a'), r.read('b'), notice]).toEqual(['a', 'mine', expect.stringContaining('/checkpoints 2')]);
});

test.each([
  ['a folder that it never touched', 'mv other mine', { 'mine/o': 'o', 'src/a': 'a', 'src/gone': 'gone' }],
  ['the folder in which it worked', 'mv src lib', { 'other/o': 'o', 'lib/a': 'a', 'lib/gone': 'gone' }],
  ['a file that it edited', 'mv src/a mine', { 'other/o': 'o', mine: 'a', 'src/gone': 'gone' }],
  ['a file that it made', 'mv src/new mine', { 'other/o': 'o', 'src/a': 'a', 'src/gone': 'gone', mine: 'new\n' }],
])('after a kill, the user’s rename of %s stays, and the command is undone', async (_, rename, expected) => {
  const r = await rig({ files: { 'other/o': 'o', 'src/a': 'a', 'src/gone': 'gone' } });
  await killDuring(r, 'echo more >> src/a; rm src/gone; echo new > src/new');
  // The time that a change may still be the command's ends now.
  const deadline = Date.now() + 1;
  r.sql(`UPDATE intents SET alive_at = ${deadline - 3000}`);
  await expect.poll(() => Date.now()).toBeGreaterThan(deadline + 20);
  r.sh(rename);
  await r.slash('/undo');
  const files = r.sh('find * -type f').trim().split('\n');
  expect(Object.fromEntries(files.map((name) => [name, r.read(name)]))).toEqual(expected);
});

test('a store of version 1 opens with its steps, and a file that it knows as moved in stays', async () => {
  const r = await rig({ files: { a: 'a' } });
  await r.say([bash('rm a; echo only > in')]);
  const { id } = r.session.stored;
  await r.session.close();
  const [changes] = r.sql('SELECT changes FROM steps');
  const movedIn = { kind: 'unsaved', why: 'moved-in', folder: false };
  const old = JSON.parse(changes).map(({ path, before, after }) => ({ path, before, after: after && movedIn }));
  r.sql(`UPDATE steps SET changes = '${JSON.stringify(old)}'`);
  r.sql('ALTER TABLE sessions DROP COLUMN unseen');
  r.sql('PRAGMA user_version = 1');
  r.session = r.cairn.resume(id);
  await r.slash('/undo');
  expect([r.read('a'), r.read('in'), r.sql('PRAGMA user_version')]).toEqual(['a', 'only\n', [2]]);
});

test('killed in an undo, the next start finishes it, and can redo all of it', async () => {
  const names = Array.from({ length: 600 }, (_, index) => `d/f${String(index).padStart(3, '0')}`);
  const r = await rig({ files: Object.fromEntries(names.map((name) => [name, name])) });
  const before = r.tree();
  await r.say([bash('rm d/*')]);
  const { id } = r.session.stored;
  await r.session.close();
  // Dies just as the hundredth file is about to be put in place.
  r.write(
    '../die.cjs',
    `const fs = require('fs'), rename = fs.renameSync; let count = 0;
    fs.renameSync = (...args) => (++count === 100 ? process.kill(process.pid, 'SIGKILL') : rename(...args));`,
  );
  await r.run(['-c', '--yes', '-p', '/undo'], { env: { NODE_OPTIONS: `--require ${r.at('../die.cjs')}` } });
  expect(fs.readdirSync(r.at('d')).length).toBe(100);
  r.session = r.cairn.resume(id);
  const notices = [];
  r.session.subscribe(({ type, text }) => type === 'notice' && notices.push(text));
  await r.slash('/undo');
  expect([r.tree(), notices]).toEqual([before, [expect.stringMatching(/killed part-way through undo “do the task”/)]]);
  await r.slash('/redo');
  expect(fs.readdirSync(r.at('d'))).toEqual([]);
});

test.each(['DELETE FROM blobs', "UPDATE blobs SET data = x'00'"])(
  'after %s, undo stops and deletes nothing',
  async (sql) => {
    const r = await rig({ files: { a: 'a' } });
    await r.say([bash('echo b > a; echo new > new')]);
    const after = r.tree();
    r.sql(sql);
    await expect(r.slash('/undo --force')).rejects.toThrow(/copy of a is missing or damaged.*nothing was changed/);
    expect(r.tree()).toEqual(after);
  },
);

test('with a damaged store the work goes on, it says that it cannot be undone, and the file is kept', async () => {
  const r = await rig({ files: { a: 'a' }, options: { mode: 'manual', attended: true } });
  const garbage = 'not a database '.repeat(100);
  r.write(r.storeFile, garbage);
  const turn = await r.say([bash('echo b > a')], { answer: () => ({ choice: 'yes' }) });
  expect(turn.of('approval')[0].question.cautions[0]).toMatch(/cannot be undone.*damaged/);
  expect([turn.notices[0], turn.of('files_changed')[0].paths]).toEqual([
    expect.stringMatching(/cannot be undone.*damaged/),
    ['a'],
  ]);
  expect(turn.of('changes')[0].files).toMatchObject([{ path: 'a', note: 'cannot be undone' }]);
  expect([r.read('a'), r.read(r.storeFile)]).toEqual(['b\n', garbage]);
});

test('pruning keeps to the disk budget, and every turn that is left undoes whole', async () => {
  const versions = Array.from({ length: 9 }, () => randomBytes(150_000));
  const r = await rig({ files: { a: versions[0], n: '0\n' }, settings: { undo: { maxDiskMb: 1 } } });
  for (let turn = 1; turn < versions.length; turn += 1) {
    r.write('../next', versions[turn]);
    await r.say([bash('cp ../next a'), bash(`echo ${turn} > n`)]);
    expect(r.sql('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size')[0]).toBeLessThan(
      2 ** 20 * 1.05,
    );
  }
  await expect(r.slash('/rewind 0')).rejects.toThrow('pruned');
  const left = r.sql('SELECT count(DISTINCT turn) FROM steps')[0];
  expect(left).toBeGreaterThan(0);
  for (let back = 1; back <= left; back += 1) {
    await r.slash('/undo');
    expect(r.read('a', null).equals(versions[Number(r.read('n'))])).toBe(true);
  }
  await expect(r.slash('/undo')).rejects.toThrow(/nothing to undo.*pruned/);
});

test('a deleted session’s checkpoints go, and its fork keeps those that it inherited', async () => {
  const r = await rig({ files: { a: 'v0', b: 'b0' } });
  await r.say([edit('a', 'v0', 'v1')]);
  await r.say([edit('b', 'b0', 'b1')]);
  const parent = r.session.stored.id;
  const { id } = r.cairn.sessions.fork(parent, r.session.stored.last('user').seq);
  await r.slash(`/delete ${parent}`);
  await r.say([edit('b', 'b1', 'b2')]);
  expect(r.sql('SELECT id FROM sessions')).not.toContain(parent);
  expect(r.sql('SELECT count(*) FROM blobs')).toEqual([4]);
  await r.slash(`/load ${id}`);
  await r.slash('/undo');
  expect([r.read('a'), r.read('b')]).toEqual(['v0', 'b2']);
});

test('an unsaved session can undo, and leaves no checkpoint behind', async () => {
  const r = await rig({ files: { a: 'a' }, options: { save: false } });
  await r.say([bash('rm a')]);
  await r.slash('/undo');
  expect([r.read('a'), fs.existsSync(r.storeFile)]).toEqual(['a', false]);
  await expect(r.slash('/fork')).rejects.toThrow('not saved');
});

test('two Cairns in one worktree take turns, the wait can be stopped, and each undoes only its own', async () => {
  const r = await rig({ files: { a: 'a', b: 'b' } });
  r.model.script = [bash('rm a; while [ ! -e ../go ]; do sleep 0.05; done')];
  const other = r.start(['--yes', '-p', 'go']);
  await expect.poll(() => r.has('a')).toBe(false);
  const notices = [];
  r.session.subscribe((event) => event.type === 'notice' && notices.push(event.text));
  const waiting = `Waiting for another Cairn (process ${other.pid}) to finish changing this folder.`;

  const stopped = r.say([bash('rm b')]);
  await expect.poll(() => notices).toEqual([waiting]);
  r.session.send({ type: 'interrupt' });
  expect([(await stopped).done.reason, r.has('b')]).toEqual(['interrupted', true]);

  const patient = r.say([bash('rm b')]);
  await expect.poll(() => notices).toEqual([waiting, waiting]);
  r.write('../go', '');
  await Promise.all([patient, other.exited]);
  await r.slash('/undo');
  expect([r.has('a'), r.has('b')]).toEqual([false, true]);
});

test('a Cairn that another runs as a command does not wait for it, and both reuse one baseline', async () => {
  const r = await rig({ files: { a: 'a' } });
  await r.say([bash(`'${process.execPath}' '${CAIRN}' --yes -p inner`), bash('rm a')]);
  expect([r.has('a'), r.sql('SELECT count(*) FROM baselines')]).toEqual([false, [1]]);
  await r.slash('/undo');
  expect(r.read('a')).toBe('a');
});

test.each([
  ['overwrite', 'rm a; echo changed > z', 'z'],
  ['bring back', 'rm a z', 'z'],
  ['remove', 'touch new1 new2', 'new1'],
])(
  'a file that an undo would %s is kept if the user saves it while the undo is under way',
  async (_, command, file) => {
    const r = await rig({ files: { a: 'a', z: 'z' } });
    await r.say([bash(command)]);
    await r.session.close();
    // Saves the file just after the undo has changed another.
    r.write(
      '../save.cjs',
      `const fs = require('fs'); let saved = false;
    for (const name of ['renameSync', 'unlinkSync']) {
      const real = fs[name];
      fs[name] = (...args) => {
        real(...args);
        if (!saved && args[0].startsWith(process.cwd())) saved = !fs.writeFileSync('${file}', 'mine');
      };
    }`,
    );
    const env = { NODE_OPTIONS: `--require ${r.at('../save.cjs')}` };
    const { code, err } = await r.run(['-c', '--yes', '-p', '/undo'], { env });
    expect([r.read(file), code, err]).toEqual(['mine', 1, expect.stringContaining(`${file} has just been changed`)]);
  },
);

test('a damaged baseline is taken again, and the command can still be undone', async () => {
  const r = await rig({ files: { a: 'a', b: 'b' } });
  await r.say([bash('rm a')]);
  r.sql("UPDATE baselines SET entries = x'ff00'");
  await r.slash('/new');
  expect((await r.say([bash('rm b')])).notices).toEqual([]);
  await r.slash('/undo');
  expect([r.has('a'), r.read('b')]).toEqual([false, 'b']);
});

test('deleting a session leaves no copy of its files, even in the baseline', async () => {
  const r = await rig({ files: { '.env': 'secret', a: 'a' } });
  await r.say([bash('rm .env')]);
  await r.session.close();
  expect(r.sql('SELECT count(*) FROM blobs')).toEqual([2]);
  await r.ok(['sessions', 'delete', r.session.stored.id]);
  expect(r.sql('SELECT count(*) FROM blobs')).toEqual([0]);
});
