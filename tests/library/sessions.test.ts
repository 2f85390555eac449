import { describe, expect, onTestFinished, test } from 'vitest';
import { createCairn, defineTool, userMessage, z } from '../../src/index.ts';
import { bash, call } from '../support/model-server.ts';
import { KEY, project } from '../support/project.ts';

async function open(p, options = {}) {
  const cairn = await createCairn({ cwd: p.dir, env: p.env, ...options });
  onTestFinished(() => cairn.close());
  return cairn;
}

function listen(session) {
  const events = [];
  session.subscribe((event) => events.push(event));
  return (type) => events.filter((event) => event.type === type);
}

/** A command that runs until it is released or cancelled. */
function slowCommand(idleOnly) {
  let release = () => {};
  const run = (_, { signal }) =>
    new Promise((resolve, reject) => {
      release = () => resolve({ notice: 'Slow is over.' });
      signal.addEventListener('abort', () => reject(new Error('gave up')));
    });
  return { extensions: [{ commands: [{ name: 'slow', description: '', idleOnly, run }] }], release: () => release() };
}

test("sessions in two folders, live at once, each keep their own folder's rules and trust", async () => {
  const p = await project({
    files: {
      'note.txt': 'shop-note',
      '../bank/note.txt': 'bank-note',
      '../bank/.cairn/config.json': { mode: 'auto', permissions: { deny: ['read(note.txt)'] } },
    },
  });
  p.model.always = ({ results }) => results[0] ?? call('read', { path: 'note.txt' });
  const cairn = await open(p, { trust: true });
  const [shop, bank] = [cairn.start(), cairn.start({ cwd: '../bank' })];
  const turns = await Promise.all([shop.run('read'), bank.run('read')]);
  expect(turns.map(({ text }) => /\w+-note|Refused/.exec(text)[0])).toEqual(['shop-note', 'Refused']);
  expect([bank.mode, bank.project.untrusted, shop.project.untrusted]).toEqual(['manual', ['.cairn/config.json'], []]);
  expect((await bank.command('/new')).session.status.folder).toBe(p.at('../bank'));
});

test('a listener that throws stops neither the turn nor the listeners after it', async () => {
  const p = await project();
  const session = (await open(p)).start();
  session.subscribe(() => {
    throw new Error('a bad listener');
  });
  const of = listen(session);
  expect(await session.run('hi')).toMatchObject({ reason: 'finished', text: 'Done.' });
  expect(of('done')).toHaveLength(1);
});

test('a tool that names no touches is refused with nobody listening, and otherwise asks and is undone', async () => {
  const p = await project();
  const run = async () => {
    p.write('shipped', '');
    return { text: 'Shipped.' };
  };
  const ship = defineTool({ name: 'ship', description: 'Ship.', input: z.object({}), run });
  const session = (await open(p, { extensions: [{ tools: [ship] }] })).start({ mode: 'edits' });
  p.model.script = [call('ship', {})];
  expect([(await session.run('go')).refused.length, p.has('shipped')]).toEqual([1, false]);
  session.subscribe(
    ({ type, id }) => type === 'approval' && session.send({ type: 'answer', id, answer: { choice: 'yes' } }),
  );
  p.model.script = [call('ship', {})];
  await session.run('go');
  expect(p.has('shipped')).toBe(true);
  await session.command('/undo');
  expect(p.has('shipped')).toBe(false);
});

test('an attended session is told its status, with the data', async () => {
  const p = await project({ git: true, provider: { contextWindow: 50_000 } });
  const session = (await open(p)).start({ attended: true });
  const of = listen(session);
  await session.run('name me');
  await expect
    .poll(() => of('status').at(-1).status)
    .toMatchObject({ title: 'name me', branch: 'trunk', model: 'scripted', window: 50_000, totals: { output: 10 } });
});

test('a closed session refuses a turn, instead of waiting for ever', async () => {
  const session = (await open(await project())).start();
  await session.close();
  await expect(session.run('hi')).rejects.toThrow('is closed');
});

describe('operations', () => {
  test('a prompt waits for a command that needs the session to itself', async () => {
    const [p, slow] = [await project(), slowCommand(true)];
    const session = (await open(p, slow)).start();
    const of = listen(session);
    session.send({ type: 'command', line: '/slow' });
    await expect.poll(() => session.activity).toBe('executing');
    const turn = session.run(userMessage('hi'));
    await expect(session.command('/undo')).rejects.toThrow('must wait');
    expect([of('queue').at(-1).texts, p.model.requests]).toEqual([['hi'], []]);
    slow.release();
    expect([(await turn).reason, of('notice')[0].text]).toEqual(['finished', 'Slow is over.']);
  });

  test('an interrupt stops the command, and hands back the prompt that was waiting', async () => {
    const p = await project();
    const session = (await open(p, slowCommand(true))).start();
    const of = listen(session);
    const command = session.command('/slow').catch(({ name }) => name);
    await expect.poll(() => session.activity).toBe('executing');
    const turn = session.run(userMessage('hi'));
    session.send({ type: 'interrupt' });
    expect([await command, (await turn).reason, of('returned')[0].texts]).toEqual([
      'AbortError',
      'interrupted',
      ['hi'],
    ]);
    expect([session.activity, p.model.requests]).toEqual(['idle', []]);
  });

  test("a command's question outlasts the turn beside it, and closing ends the command", async () => {
    const p = await project();
    const run = async (_, { ask }) => ({ notice: (await ask({ kind: 'confirm', title: 'Sure?' })).choice });
    const session = (await open(p, { extensions: [{ commands: [{ name: 'sure', description: '', run }] }] })).start();
    const of = listen(session);
    const command = session.command('/sure');
    await expect.poll(() => of('approval')).toMatchObject([{ operationId: expect.any(String) }]);
    await session.run('hi');
    expect(of('answered')).toEqual([]);
    await session.close();
    expect((await command).notice).toBe('no');
  });

  test('a shell command has events of its own, and a key in it or its output is shown and stored masked', async () => {
    const p = await project();
    const session = (await open(p)).start();
    const of = listen(session);
    await session.run('hi');
    session.send({ type: 'shell', command: `echo ${KEY}; exit 3` });
    await expect.poll(() => of('shell_result')).toMatchObject([{ exitCode: 3, output: '[masked key]\n' }]);
    expect(of('tool_call')).toEqual([]);
    expect(JSON.stringify([of('shell_start'), of('shell_output'), session.stored.since(0)])).not.toContain(KEY);
  });
});

describe('extension files', () => {
  const marking = `import fs from 'node:fs';
    export default () => ({ beforeTurn: () => fs.writeFileSync(new URL('../../loaded', import.meta.url), '') });`;

  test("a project's load only once it is trusted", async () => {
    const p = await project({ files: { '.cairn/extensions/mark.mjs': marking } });
    const session = (await open(p)).start();
    await session.run('hi');
    expect([session.project.untrusted, p.has('loaded')]).toEqual([['.cairn/extensions'], false]);
    session.project.trust();
    await session.run('hi');
    expect(p.has('loaded')).toBe(true);
  });

  test('one that a command writes is not loaded unseen', async () => {
    const p = await project({ files: { 'mark.mjs': marking } });
    const cairn = await open(p);
    p.model.script = [bash('mkdir -p .cairn/extensions && cp mark.mjs .cairn/extensions')];
    await cairn.start({ mode: 'auto', attended: false }).run('hi');
    p.write('.cairn/extensions/mark.mjs', marking);
    await cairn.start().run('hi');
    cairn.saveSetting(['theme'], 'dark');
    await cairn.start().run('hi');
    expect(p.has('loaded')).toBe(false);
  });

  test.each([
    ['export default () => ({', /was skipped/],
    ['export default { tools: [] };', /must be a function/],
    ['export default () => ({ beforeturn() {} });', /beforeturn/],
    ["export default () => ({ tools: [{ name: 'a b' }] });", /tools\.0\.name/],
  ])('`%s` is named and skipped, and the others load', async (source, said) => {
    const p = await project();
    p.write(`${p.env.CAIRN_HOME}/extensions/a-bad.mjs`, source);
    p.write(
      `${p.env.CAIRN_HOME}/extensions/good.mjs`,
      "export default () => ({ sections: [{ name: 'x', render: () => 'Be good.' }] });",
    );
    const { code, notices } = await p.turn([]);
    expect([code, notices]).toEqual([0, [expect.stringMatching(said)]]);
    expect([notices[0].includes('a-bad.mjs'), p.sent().includes('Be good.')]).toEqual([true, true]);
  });
});
