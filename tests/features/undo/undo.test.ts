import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bash, call, edit } from '../../support/model-server.ts';
import { tempDir } from '../../support/temp.ts';
import { LINES, rig, treeOf } from './rig.ts';

async function expectRoundTrip(r, script, tree = r.tree) {
  const before = tree();
  const turn = await r.say(script);
  expect(turn.results.filter(({ ok }) => !ok)).toEqual([]);
  const after = tree();
  expect(after).not.toEqual(before);
  await r.slash('/undo');
  expect(tree()).toEqual(before);
  await r.slash('/redo');
  expect(tree()).toEqual(after);
  return turn;
}

describe('what comes back', () => {
  test('in-place edits, removals, moves, modes, links and generated files are all reversed', async () => {
    const files = {
      'a.txt': 'alpha\r\n',
      'd/b.bin': Buffer.from([0, 255]),
      'c.sh': 'true',
      'm/n': 'n',
      'we ird\n': 'w',
    };
    const r = await rig({ files });
    r.sh('ln -s a.txt link; mkdir -m 700 empty; chmod 600 d/b.bin');
    const damage = `sed -i.bak s/alpha/beta/ a.txt; rm -r d empty we*; mv m moved; chmod +x c.sh; ln -sf c.sh link
      mkdir -p gen/deep gen/void; echo x > gen/deep/new.txt; chmod 555 gen/deep`;
    const turn = await expectRoundTrip(r, [bash(damage)]);
    await r.slash('/undo');
    expect(turn.of('changes')[0].files).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ path: 'a.txt', added: 1, removed: 1 }),
        expect.objectContaining({ path: 'moved/n', status: 'moved', from: 'm/n' }),
        expect.objectContaining({ path: 'c.sh', note: expect.stringMatching(/^mode \d+ → 7/) }),
      ]),
    );
  });

  test('a file, a folder and a link can take each other’s places, and nothing is written through the link', async () => {
    const r = await rig({ files: { f: 'file', 'd/x': 'inside', 'e/y': 'y' } });
    const outside = tempDir({ x: 'theirs' });
    await expectRoundTrip(r, [bash(`rm -r f d e; mkdir f; echo 1 > f/z; ln -s ${outside} d; echo e > e`)]);
    expect(fs.readFileSync(`${outside}/x`, 'utf8')).toBe('theirs');
  });

  test('file tools are covered through links, in new and ignored folders, and outside the workspace', async () => {
    const outside = tempDir({ 'o.txt': 'out' });
    const files = { '.gitignore': 'dist/', 'dist/a.js': 'built', 'real.txt': 'real', 'old/k': 'k' };
    const r = await rig({ files, options: { allow: [`edit(${outside}/**)`] } });
    r.sh('ln -s real.txt link; ln real.txt hard; ln -s old gone');
    const script = [
      edit('link', 'real', 'edited'),
      call('write', { path: 'new/deep/n.txt', content: 'n' }),
      call('delete', { path: 'gone' }),
      call('move', { from: 'old', to: 'fresh/place' }),
      call('delete', { path: 'dist' }),
      edit(`${outside}/o.txt`, 'out', 'changed'),
    ];
    await expectRoundTrip(r, script, () => [r.tree(), treeOf(outside)]);
    expect(fs.statSync(r.at('hard')).nlink).toBe(2);
  });

  test('a command is covered in an added folder', async () => {
    const added = tempDir({ 'lib.txt': 'lib' });
    const r = await rig({ options: { addDirs: [added] } });
    await expectRoundTrip(r, [bash(`rm ${added}/lib.txt`)], () => treeOf(added));
  });

  test('a file that was replaced by a hard link comes back without changing the other file', async () => {
    const r = await rig({ files: { a: 'a', b: 'b' } });
    await expectRoundTrip(r, [bash('ln -f b a')]);
  });

  test('a file that lost every permission comes back', async () => {
    const r = await rig({ files: { a: 'a' } });
    const before = r.tree();
    await r.say([bash('chmod 000 a')]);
    await r.slash('/undo');
    expect(r.tree()).toEqual(before);
  });

  test('a locked folder opens again, and nothing in it is taken for deleted', async () => {
    const r = await rig({ files: { 'd/x': 'x', 'd/e/y': 'y' } });
    const before = r.tree();
    await r.say([bash('chmod 000 d')]);
    await r.slash('/undo');
    expect(r.tree()).toEqual(before);
  });

  test('a change that keeps the size and the modification time is seen', async () => {
    const r = await rig({ files: { a: 'one', stamp: '' } });
    r.sh('touch -r stamp a');
    await expectRoundTrip(r, [bash('printf two > a; touch -r stamp a')]);
  });

  test('with a dirty index and a nested repository it works, and writes to no .git', async () => {
    const r = await rig({ git: true, files: { a: 'a' } });
    r.sh('echo staged > a; git add a; echo dirty >> a; mkdir sub; cd sub; git init -q; echo n > n');
    const turn = await expectRoundTrip(r, [bash('rm a sub/n')]);
    await r.slash('/undo');
    expect([r.read('a'), r.sh('git show :a')]).toEqual(['staged\ndirty\n', 'staged\n']);
    expect(turn.of('changes')[0].git).toBe('trunk: 1 deleted, 1 untracked');
  });
});

describe('the user’s edits', () => {
  test('survive in other files, in the same file, in a new folder and between two calls of one turn', async () => {
    const r = await rig({ files: { a: LINES, b: 'b' } });
    const meanwhile = () => {
      r.write('a', r.read('a').replace('line 10', 'mine'));
      return bash('echo more >> a; mkdir gen; echo g > gen/g');
    };
    await r.say([edit('a', 'line 2\n', 'first\n'), meanwhile]);
    r.sh('echo later >> a; chmod 700 a; echo mine > b; echo mine > gen/mine');
    expect((await r.session.features.undo.parts.sessionDiff())[0]).toMatchObject({ path: 'a', added: 2, removed: 1 });
    const { asked } = await r.slash('/undo');
    expect(asked[0].reason).toBe('Later changes to a are kept.');
    expect(r.tree().a).toBe(`700 ${LINES.replace('line 10', 'mine')}later\n`);
    expect([r.read('b'), fs.readdirSync(r.at('gen'))]).toEqual(['mine\n', ['mine']]);
  });

  test('a conflict changes nothing and names each file; --force overrides, and /redo takes that back', async () => {
    const r = await rig({ files: { a: 'a\n', b: 'b\n' } });
    const start = r.tree();
    await r.say([bash('echo A > a; echo B > b; echo C > c')]);
    r.sh('echo mine > b; echo mine > c');
    const mine = r.tree();
    await expect(r.slash('/undo')).rejects.toThrow(/Nothing was changed: b, c .* \/undo --force/);
    expect(r.tree()).toEqual(mine);
    await r.slash('/undo --force');
    expect(r.tree()).toEqual(start);
    await r.slash('/redo');
    expect(r.tree()).toEqual(mine);
    await expect(r.slash('/undo')).rejects.toThrow('b, c');
  });

  test('a forced redo is taken back by /undo', async () => {
    const r = await rig({ files: { a: 'a\n' } });
    await r.say([bash('echo A > a')]);
    await r.slash('/undo');
    r.write('a', 'mine\n');
    await expect(r.slash('/redo')).rejects.toThrow('/redo --force');
    await r.slash('/redo --force');
    await r.slash('/undo');
    expect(r.read('a')).toBe('mine\n');
  });

  test('a folder that the user has replaced by a link is a conflict, and is never written through', async () => {
    const r = await rig({ files: { 'd/x': 'x', 'd/y': 'y' } });
    const outside = tempDir();
    await r.say([bash('rm d/x')]);
    r.sh(`rm -r d; ln -s ${outside} d`);
    await expect(r.slash('/undo')).rejects.toThrow('Nothing was changed: d ');
    await r.slash('/undo --force');
    expect([r.read('d/x'), fs.readdirSync(outside)]).toEqual(['x', []]);
  });

  test('an edit made while the dialog is open stops the undo', async () => {
    const r = await rig({ files: { a: LINES } });
    await r.say([edit('a', 'line 2\n', 'first\n')]);
    const answer = async () => {
      r.sh('echo mine >> a');
      return { choice: 'yes' };
    };
    await expect(r.slash('/undo', { answer })).rejects.toThrow('changed while Cairn was waiting');
    expect(r.read('a')).toMatch(/first.*mine/s);
  });
});

describe('what is not covered', () => {
  test('changing the ignore rules makes no file look new, and an ignored .env comes back', async () => {
    const files = { '.gitignore': '.env\ndist/\n', '.env': 'A=1', 'dist/kept.js': 'kept', 'src/s': 's' };
    const r = await rig({ files });
    await expectRoundTrip(r, [
      bash('printf "src/\\ngen/\\n" > .gitignore; rm .env; echo t > src/s; mkdir gen; touch gen/g'),
    ]);
  });

  test('a tracked file in an ignored folder is covered, and its neighbours are left alone', async () => {
    const r = await rig({ git: true, files: { 'vendor/lib/t': 't', 'vendor-x': 'x' } });
    r.sh('echo vendor/ > .gitignore; echo u > vendor/lib/u');
    await r.say([bash('rm vendor/lib/t; echo n > vendor/lib/n')]);
    const { notice } = await r.slash('/undo');
    expect([r.read('vendor/lib/t'), r.has('vendor/lib/u'), r.has('vendor/lib/n')]).toEqual(['t', true, true]);
    expect(notice).toMatch(/vendor\/.*\(ignored\)/);
  });

  test('a 5 GB file and an ignored folder are named in the dialog and at undo, and left alone', async () => {
    const r = await rig({ files: { a: 'a', 'node_modules/m': 'm' }, options: { mode: 'manual', attended: true } });
    fs.writeFileSync(r.at('big.iso'), '');
    fs.truncateSync(r.at('big.iso'), 5 * 2 ** 30);
    const turn = await r.say([bash('rm -r a node_modules; echo >> big.iso; mkfifo pipe')], {
      answer: () => ({ choice: 'yes' }),
    });
    expect(turn.of('approval')[0].question.cautions).toEqual([
      expect.stringMatching(/^Undo does not cover: big\.iso \(over 20.*node_modules\/ \(ignored\)/),
    ]);
    const { asked, notice } = await r.slash('/undo');
    for (const text of [asked[0].reason, notice]) expect(text).toMatch(/left as is: big\.iso.*node_modules\/.*pipe/);
    expect(r.tree()).toEqual({ a: expect.any(String), 'big.iso': 5 * 2 ** 30 + 1, pipe: 0 });
  });

  test('in a home folder the budgets hold, Cairn’s own data is passed over, and the rest is listed and left', async () => {
    const r = await rig({ settings: { undo: { maxFiles: 12 } } });
    const many = Array.from({ length: 30 }, (_, index) => `Library/deep/f${index}`);
    for (const name of ['note', ...many]) r.write(`${r.home}/${name}`, name);
    r.session = r.open({ mode: 'auto' }, { cwd: r.home }).start();
    const turn = await r.say([bash('rm note; echo new > Library/deep/new')]);
    expect(turn.notices[0]).toBe('Undo does not cover: Library/deep/ (past the undo budget).');
    expect(turn.of('files_changed')[0].paths.sort()).toEqual(['Library/deep', 'note']);
    await r.slash('/undo');
    expect([r.read(`${r.home}/note`), fs.readdirSync(`${r.home}/Library/deep`).length]).toEqual(['note', 31]);
    expect(r.sql('SELECT count(*) FROM blobs')[0]).toBeLessThanOrEqual(12);
  });

  test('it warns when the branch has changed', async () => {
    const r = await rig({ git: true, files: { a: 'a' } });
    await r.say([edit('a', 'a', 'b')]);
    r.sh('git checkout -q -b other');
    const { asked } = await r.slash('/undo');
    expect(asked[0].reason).toBe('These changes were made on trunk, and you are now on other.');
  });
});

describe('within a turn', () => {
  test('files_changed comes before the result, and the summary is net', async () => {
    const r = await rig({ files: { a: 'a\n' } });
    const turn = await r.say([bash('echo b >> a; touch tmp'), bash('rm tmp')]);
    const order = turn.events
      .map(({ type }) => type)
      .filter((type) => /^(files_changed|tool_result|changes|done)$/.test(type));
    expect(order).toEqual(['files_changed', 'tool_result', 'files_changed', 'tool_result', 'changes', 'done']);
    expect(turn.of('changes')[0].files).toEqual([{ path: 'a', status: 'modified', added: 1, removed: 0 }]);
  });

  test('an interrupted command and a sub-agent’s change belong to the turn', async () => {
    const r = await rig({ files: { a: 'a', b: 'b' } });
    const before = r.tree();
    const turn = r.say([
      call('task', { prompt: 'edit', agent: 'coder' }),
      edit('b', 'b', 'B'),
      'Edited.',
      bash('rm a; sleep 60'),
    ]);
    await expect.poll(() => r.has('a')).toBe(false);
    r.session.send({ type: 'interrupt' });
    expect(
      (await turn)
        .of('changes')
        .at(-1)
        .files.map(({ path }) => path),
    ).toEqual(['a', 'b']);
    await r.slash('/undo');
    expect(r.tree()).toEqual(before);
  });

  test('in plan mode, and for a command that only reads, the store is not even opened', async () => {
    const r = await rig({ files: { a: 'a' }, options: { mode: 'plan' } });
    const turn = await r.say([bash('ls'), call('read', { path: 'a' })]);
    expect([turn.results.map(({ ok }) => ok), fs.existsSync(r.storeFile)]).toEqual([[true, true], false]);
  });

  test('the baseline is taken while the model thinks', async () => {
    const r = await rig({ files: { a: 'same', b: 'same', c: 'other' } });
    await r.say([
      async () => {
        await expect.poll(() => fs.existsSync(r.storeFile) && r.sql('SELECT count(*) FROM baselines')).toEqual([1]);
        return 'Done.';
      },
    ]);
    expect(r.sql('SELECT count(*) FROM blobs')).toEqual([2]);
  });
});
