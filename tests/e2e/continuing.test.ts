import fs from 'node:fs';
import { expect, test } from 'vitest';
import { KEY, project } from '../support/project.ts';

test('a session resumed in another folder says so once, to the user and to the model', async () => {
  const p = await project({ files: { '../other/a.txt': '' } });
  const first = p.open().start();
  expect((await p.talk(first, [])).notices).toEqual([]);
  await first.close();
  const resumed = p.open({}, { cwd: p.at('../other') }).resume(first.stored.id);
  expect((await p.talk(resumed, [])).notices).toEqual([expect.stringMatching(/last worked in .*shop.*other.*--cwd/)]);
  expect(p.sent()).toContain('moved to another folder');
  expect((await p.talk(resumed, [])).notices).toEqual([]);
});

test('after a headless /new or /clear, -c goes on with the empty conversation', async () => {
  const p = await project();
  await p.ok(['-p', 'oldest-prompt']);
  await p.ok(['-c', '-p', '/new Second']);
  expect(await p.json('sessions', 'list')).toHaveLength(1);
  await p.ok(['-c', '-p', 'middle-prompt']);
  expect((await p.json('sessions', 'list')).map(({ title }) => title)).toEqual(['Second', 'oldest-prompt']);
  await p.ok(['-c', '-p', '/clear']);
  await p.ok(['-c', '-p', 'newest-prompt']);
  await p.ok(['-c', '-p', 'and more']);
  expect(p.sent().match(/\w+-prompt/g)).toEqual(['newest-prompt']);
});

test('a fork that cannot start leaves no copy, and --fork needs a session', async () => {
  const p = await project();
  const cairn = p.open();
  const session = cairn.start();
  await p.talk(session, []);
  expect(() => cairn.fork(session.stored.id, undefined, { model: 'nowhere/x' })).toThrow(/nowhere/);
  expect((await p.run(['--fork', '-p', 'hi'])).code).toBe(2);
  expect(cairn.sessions.list({})).toHaveLength(1);
});

test('--json ends with one done when Cairn fails before a turn starts', async () => {
  const p = await project();
  const turns = await Promise.all([
    p.turn([], ['-m', 'nowhere/x']),
    p.turn([], ['-c']),
    p.turn([], [], '/model nowhere/x'),
  ]);
  expect(turns.map(({ code }) => code)).toEqual([2, 1, 1]);
  for (const { events, err } of turns) {
    expect(events).toMatchObject([{ type: 'done', reason: 'failed' }]);
    expect(err).toBe(`cairn: ${events[0].error}\n`);
  }
});

test('a key in a piped trace is neither sent, saved nor printed', async () => {
  const p = await project();
  const input = JSON.stringify([{ role: 'user', content: `my key is ${KEY}` }]);
  const out = await p.ok(['--from-trace', '--trace'], { input });
  expect(out).toContain('my key is');
  expect(out + p.sent() + fs.readFileSync(`${p.env.CAIRN_HOME}/cairn.db`, 'latin1')).not.toContain(KEY);
});

test("a profile's model yields to -m, and leaves with the profile", async () => {
  const profile = (model) => `---\nmodel: ${model}\n---\nOwn prompt.`;
  const files = { '.cairn/agents/big.md': profile('chat/big'), '.cairn/agents/gone.md': profile('nowhere/x') };
  const cairn = (await project({ files })).open({}, { trust: true });
  expect(() => cairn.start({ agent: 'gone' })).toThrow(/nowhere/);
  expect(cairn.start({ agent: 'gone', model: 'chat/mine' }).choice.model.id).toBe('mine');
  const { choice } = cairn.start({ agent: 'big' });
  expect(choice.model.id).toBe('big');
  choice.chooseProfile('coder');
  expect(choice.model.id).toBe('scripted');
});
