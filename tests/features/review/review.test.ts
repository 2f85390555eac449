import fs from 'node:fs';
import { expect, test } from 'vitest';
import { bash, edit } from '../../support/model-server.ts';
import { KEY, project } from '../../support/project.ts';
import { slash } from '../../support/slash.ts';

const LINES = Array.from({ length: 40 }, (_, index) => `line ${index + 1}\n`).join('');

async function reviewing(layout = {}) {
  const p = await project({ files: { 'a.txt': LINES }, ...layout });
  const session = p.open({ mode: 'auto' }).start();
  const review = await session.review();
  return {
    ...p,
    session,
    review,
    say: (script, prompt) => p.talk(session, script, { prompt }),
    paths: async (scope) => (await review.changes(scope)).files.map(({ path }) => path),
    async open(path, scope) {
      const changed = (await review.changes(scope)).files.find((one) => one.path === path);
      const file = await changed.read();
      return { ...file, takeBack: (number) => changed.takeBack(file.hunks[number].id) };
    },
  };
}

test('each hunk names its step and prompt, and the turn shows only its own', async () => {
  const r = await reviewing();
  await r.say([edit('a.txt', 'line 3\n', 'third\n'), bash('echo new > b.txt')], 'first job');
  await r.say([edit('a.txt', 'line 30\n', 'thirtieth\n')], 'second job');
  expect((await r.open('a.txt')).hunks).toMatchObject([
    { line: 3, origins: [{ step: 1, prompt: '“first job”' }] },
    { line: 30, origins: [{ step: 3, prompt: '“second job”' }] },
  ]);
  expect([await r.paths('session'), await r.paths('turn')]).toEqual([['a.txt', 'b.txt'], ['a.txt']]);
  expect((await r.open('a.txt', 'turn')).hunks).toMatchObject([{ line: 30 }]);
});

test.each([
  ['LF', (text) => Buffer.from(text)],
  ['CRLF with a BOM', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['Latin-1 with no final newline', (text) => Buffer.from(`${text}café`, 'latin1')],
])('a hunk of a file in %s goes back and comes again, and no other byte moves', async (_, saved) => {
  const r = await reviewing();
  const both = LINES.replace('line 1\n', 'one\n').replace('line 30\n', '');
  fs.writeFileSync(r.at('a.txt'), saved(LINES));
  fs.writeFileSync(r.at('../next'), saved(both));
  await r.say([bash('cat ../next > a.txt')]);
  await (await r.open('a.txt')).takeBack(0);
  expect(fs.readFileSync(r.at('a.txt'))).toEqual(saved(LINES.replace('line 30\n', '')));
  await r.review.restore();
  expect(fs.readFileSync(r.at('a.txt'))).toEqual(saved(both));
  await expect(r.review.restore()).rejects.toThrow('none to restore');
  await r.say([]);
  expect(r.sent()).toMatch(/has taken back[\s\S]*a\.txt:1[\s\S]*\+one[\s\S]*has restored/);
});

test('a new file, a deletion and a move go back whole', async () => {
  const r = await reviewing({ files: { 'gone.txt': 'gone\n', 'from.txt': LINES } });
  await r.say([bash('echo new > new.txt; rm gone.txt; mv from.txt to.txt')]);
  for (const path of await r.paths()) await (await r.open(path)).takeBack(0);
  expect(fs.readdirSync(r.dir).sort()).toEqual(['from.txt', 'gone.txt']);
  expect([r.read('gone.txt'), r.read('from.txt'), await r.paths()]).toEqual(['gone\n', LINES, []]);
});

test("the user's later edits are never taken back", async () => {
  const r = await reviewing();
  await r.say([edit('a.txt', 'line 3\n', 'third\n'), edit('a.txt', 'line 30\n', 'thirtieth\n')]);
  const shown = await r.open('a.txt');
  const mine = r.read('a.txt').replace('third', 'third, by me').replace('line 15', 'mine');
  r.write('a.txt', mine);
  await expect(shown.takeBack(0)).rejects.toThrow('has changed since');
  await expect((await r.open('a.txt')).takeBack(0)).rejects.toThrow('would lose that edit');
  expect(r.read('a.txt')).toBe(mine);
  const file = await r.open('a.txt');
  await file.takeBack(file.hunks.length - 1);
  expect(r.read('a.txt')).toBe(mine.replace('thirtieth', 'line 30'));
});

test('nothing is taken back while a turn runs', async () => {
  const r = await reviewing();
  await r.say([edit('a.txt', 'line 3\n', 'third\n')]);
  const file = await r.open('a.txt');
  let outcome = '';
  await r.say([async () => (outcome = await file.takeBack(0).then(String, String))]);
  expect([outcome, r.read('a.txt')]).toEqual([expect.stringContaining('must wait'), expect.stringContaining('third')]);
});

test('a file stays ticked until it changes, and then only its new hunk is marked', async () => {
  const r = await reviewing();
  await r.say([edit('a.txt', 'line 30\n', 'thirtieth\n')]);
  r.review.markSeen(await r.open('a.txt'));
  expect((await r.open('a.txt')).seen).toBe(true);
  await r.say([edit('a.txt', 'line 3\n', 'line 3\nmore\n')]);
  expect(await r.open('a.txt')).toMatchObject({ seen: false, hunks: [{ fresh: true }, { fresh: false }] });
});

test('the branch has commits and untracked files, and a hunk of it goes back without touching git', async () => {
  const r = await reviewing({ git: true });
  r.sh('git checkout -qb side; sed -i "s/^line 3$/third/" a.txt');
  r.commit('third');
  await r.say([bash('sed -i "s/line 30/thirtieth/" a.txt; echo $TEST_KEY > new.txt')]);
  expect((await r.review.changes('branch')).caption).toMatch(/^side against trunk/);
  expect(JSON.stringify(await r.open('new.txt', 'branch'))).not.toContain(KEY);
  const file = await r.open('a.txt', 'branch');
  expect(file.hunks.map(({ origins }) => origins.length)).toEqual([0, 1]);
  await file.takeBack(0);
  expect([r.read('a.txt'), r.sh('git log -1 --format=%s')]).toEqual([LINES.replace('line 30', 'thirtieth'), 'third\n']);
  await slash(r.session, '/undo');
  expect(r.read('a.txt')).toContain('third\n');
});

test("/review's findings are pinned to their lines, and follow them", async () => {
  const r = await reviewing();
  await r.say([edit('a.txt', 'line 30\n', 'thirtieth\n')]);
  r.model.script = ['## What changed\n- a.txt:30 is new\n\n## Risks\n- `a.txt:30`: it overflows\n- other.txt:2 too'];
  expect((await slash(r.session, '/review')).notice).toContain('1 finding');
  await r.say([edit('a.txt', 'line 3\n', 'line 3\nmore\n')]);
  expect(r.review.remarksOn(await r.open('a.txt'))).toMatchObject([
    { kind: 'finding', text: 'it overflows', line: 31, at: { hunk: 1 } },
  ]);
});

test('a script lists hunks, takes one back, and sends comments', async () => {
  const p = await project({ files: { 'a b.txt': LINES } });
  await p.turn([edit('a b.txt', 'line 3\n', 'third\n'), edit('a b.txt', 'line 30\n', 'thirtieth\n')]);
  const diff = (args, ...flags) => p.run(['-c', ...flags, '-p', `/diff ${args}`]);
  expect((await diff('hunks')).out).toMatch(/a b\.txt:3 .*step 1, “do the task”\na b\.txt:30 .*step 2/);
  expect([(await diff('revert a b.txt:30')).code, p.read('a b.txt').includes('thirtieth')]).toEqual([1, true]);
  expect([(await diff('revert a b.txt:30', '--yes')).code, p.read('a b.txt').includes('thirtieth')]).toEqual([
    0,
    false,
  ]);
  expect((await diff('comment a b.txt:99 what')).err).toContain('no line 99');
  await diff('comment a b.txt:3 why a word');
  await diff('send');
  expect(p.sent()).toContain('a b.txt:3\\n> third\\nwhy a word');
  expect((await diff('send')).err).toContain('no comments');
});
