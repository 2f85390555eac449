import { expect, test } from 'vitest';
import { parseCommandLine } from '../../src/protocol/command.ts';
import { bash, call } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { slash } from '../support/slash.ts';

async function started(script = ['Hello.']) {
  const p = await project();
  const cairn = p.open();
  const session = cairn.start();
  await p.talk(session, script, { prompt: 'plan the garden' });
  return { p, cairn, session, run: (line, context) => slash(session, line, context) };
}

test('/help lists every command, and a mistyped one is told its neighbours', async () => {
  const { run, session } = await started();
  const listed = (await run('/help')).display.rows.map(([, usage]) => usage.split(' ')[0]);
  expect(listed).toEqual((await session.commands()).map(({ name }) => `/${name}`));
  await expect(run('/modle')).rejects.toThrow(/\/mode or \/model/);
  await expect(run('/rename')).rejects.toThrow('/rename <title>');
  expect(['/etc/hosts is wrong', '/mode plan'].map(parseCommandLine)).toEqual([
    undefined,
    { name: 'mode', args: 'plan' },
  ]);
});

test('/clear takes the conversation off the list, and it still loads by the id shown', async () => {
  const { run, cairn, session } = await started();
  const cleared = await run('/clear');
  await session.close();
  expect([cairn.sessions.list({}), cleared.session.stored.info.messageCount]).toEqual([[], 0]);
  const loaded = await slash(cleared.session, /\/load \w+/.exec(cleared.notice)[0]);
  expect(loaded.session.stored.info.title).toBe('plan the garden');
});

test('/load offers a fork of a session that is open elsewhere', async () => {
  const { p, session } = await started();
  const { session: fork } = await slash(p.open().start(), `/load ${session.stored.id}`);
  expect(fork.stored.info).toMatchObject({ parentId: session.stored.id, messageCount: 2 });
});

test('/delete needs a yes, and can delete the open session', async () => {
  const { run, cairn, session } = await started();
  const line = `/delete ${session.stored.id}`;
  await expect(run(line, { answer: async () => ({ choice: 'no' }) })).rejects.toThrow('Nothing was done');
  expect(cairn.sessions.list({})).toHaveLength(1);
  expect((await run(line)).session).toBeDefined();
  expect(cairn.sessions.list({})).toEqual([]);
});

test('/history numbers messages from 0 and leaves notes out', async () => {
  const { p, run, session } = await started([call('time', {}), 'Noon.']);
  await run('/plan');
  await p.talk(session, ['Planned.']);
  const rows = (await run('/history')).display.rows.map(([index, role]) => `${index} ${role}`);
  expect(rows).toEqual(['0 user', '1 assistant', '2 tool', '3 assistant', '4 user', '5 assistant']);
});

test('/retry goes on after a failure, and asks again after an answer', async () => {
  const { run, session } = await started([{ status: 401 }]);
  await session.finish((await run('/retry')).input);
  expect(session.stored.info.messageCount).toBe(2);
  expect((await run('/retry')).input.message.content[0].text).toBe('plan the garden');
});

test('/model and /effort offer choices, and apply to the next request', async () => {
  const { p, run, session } = await started();
  expect((await run('/model')).choices.items.find(({ current }) => current).label).toBe('chat/scripted');
  await expect(run('/effort huge')).rejects.toThrow(/low, medium, high/);
  await run('/model chat/other');
  await run('/effort high');
  await p.talk(session, []);
  expect(p.model.requests.at(-1).body).toMatchObject({ model: 'other', reasoning_effort: 'high' });
});

test('/permissions adds, lists and removes rules', async () => {
  const { p, run, session } = await started();
  const attempt = async () => (await p.talk(session, [bash('touch made'), bash('ls')])).results.map(({ ok }) => ok);
  await run('/permissions allow bash(touch *)');
  await run('/permissions deny bash(ls *)');
  expect((await run('/permissions')).display.rows).toEqual([
    ['allow', 'project', 'bash(touch *)'],
    ['deny', 'project', 'bash(ls *)'],
  ]);
  expect(await attempt()).toEqual([true, false]);
  await run('/permissions remove bash(touch *)');
  expect(await attempt()).toEqual([false, false]);
});

test('the task list and the totals outlast a resume, and auto mode does not', async () => {
  const items = [{ text: 'Dig', status: 'pending' }];
  const { cairn, run, session } = await started([call('todo', { items })]);
  await run('/mode auto');
  await session.close();
  const resumed = cairn.resume(session.stored.id);
  expect([resumed.status.todos, resumed.status.totals, resumed.mode]).toEqual([items, session.status.totals, 'manual']);
  expect(resumed.status.totals.input).toBeGreaterThan(0);
});
