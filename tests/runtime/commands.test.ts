import { expect, test } from 'vitest';
import { parseCommandLine } from '../../src/protocol/command-line.ts';
import { listCommands } from '../../src/runtime/commands/registry.ts';
import { bash, call } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { slash } from '../support/slash.ts';

async function started(script = ['Hello.']) {
  const p = await project();
  const app = p.open();
  const conversation = app.start();
  await p.talk(conversation, script, { prompt: 'plan the garden' });
  return { p, app, conversation, run: (line, context) => slash(app, conversation, line, context) };
}

test('/help lists every command, and a mistyped one is told its neighbours', async () => {
  const { run, conversation } = await started();
  const listed = (await run('/help')).display.rows.map(([, usage]) => usage.split(' ')[0]);
  expect(listed).toEqual((await listCommands(conversation)).map(({ name }) => `/${name}`));
  await expect(run('/modle')).rejects.toThrow(/\/mode or \/model/);
  await expect(run('/rename')).rejects.toThrow('/rename <title>');
  expect(['/etc/hosts is wrong', '/mode plan'].map(parseCommandLine)).toEqual([
    undefined,
    { name: 'mode', args: 'plan' },
  ]);
});

test('/clear takes the conversation off the list, and it still loads by the id shown', async () => {
  const { run, app, conversation } = await started();
  const cleared = await run('/clear');
  await conversation.close();
  expect([app.sessions.list({}), cleared.conversation.session.info.messageCount]).toEqual([[], 0]);
  const loaded = await slash(app, cleared.conversation, /\/load \w+/.exec(cleared.notice)[0]);
  expect(loaded.conversation.session.info.title).toBe('plan the garden');
});

test('/load offers a fork of a session that is open elsewhere', async () => {
  const { app, conversation } = await started();
  const { conversation: fork } = await slash(app, app.start(), `/load ${conversation.session.id}`);
  expect(fork.session.info).toMatchObject({ parentId: conversation.session.id, messageCount: 2 });
});

test('/delete needs a yes, and can delete the open session', async () => {
  const { run, app, conversation } = await started();
  const line = `/delete ${conversation.session.id}`;
  await expect(run(line, { ask: async () => ({ choice: 'no' }) })).rejects.toThrow('Nothing was done');
  expect(app.sessions.list({})).toHaveLength(1);
  expect((await run(line)).conversation).toBeDefined();
  expect(app.sessions.list({})).toEqual([]);
});

test('/history numbers messages from 0 and leaves notes out', async () => {
  const { p, run, conversation } = await started([call('time', {}), 'Noon.']);
  await run('/plan');
  await p.talk(conversation, ['Planned.']);
  const rows = (await run('/history')).display.rows.map(([index, role]) => `${index} ${role}`);
  expect(rows).toEqual(['0 user', '1 assistant', '2 tool', '3 assistant', '4 user', '5 assistant']);
});

test('/retry goes on after a failure, and asks again after an answer', async () => {
  const { run, conversation } = await started([{ status: 401 }]);
  await conversation.finish((await run('/retry')).input);
  expect(conversation.session.info.messageCount).toBe(2);
  expect((await run('/retry')).input.message.content[0].text).toBe('plan the garden');
});

test('/model and /effort offer choices, and apply to the next request', async () => {
  const { p, run, conversation } = await started();
  expect((await run('/model')).choices.items.find(({ current }) => current).label).toBe('chat/scripted');
  await expect(run('/effort huge')).rejects.toThrow(/low, medium, high/);
  await run('/model chat/other');
  await run('/effort high');
  await p.talk(conversation, []);
  expect(p.model.requests.at(-1).body).toMatchObject({ model: 'other', reasoning_effort: 'high' });
});

test('/permissions adds, lists and removes rules', async () => {
  const { p, run, conversation } = await started();
  const attempt = async () =>
    (await p.talk(conversation, [bash('touch made'), bash('ls')])).results.map(({ ok }) => ok);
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
  const { app, run, conversation } = await started([call('todo', { items })]);
  await run('/mode auto');
  await conversation.close();
  const resumed = app.resume(conversation.session.id);
  expect([resumed.todos, resumed.totals, resumed.mode]).toEqual([items, conversation.totals, 'manual']);
  expect(resumed.totals.input).toBeGreaterThan(0);
});
