import { expect, test } from 'vitest';
import { call } from '../support/model-server.ts';
import { KEY, project } from '../support/project.ts';
import { connect, openEditor } from './editor.ts';

type Picker = { category: string; currentValue: string };

const chosen = (pickers: Picker[]): object =>
  Object.fromEntries(pickers.map(({ category, currentValue }) => [category, currentValue]));

test('the pickers choose the model, effort and mode of the next request, and follow a slash command', async () => {
  const editor = await openEditor();
  const { p, agent, sessionId, opened } = editor;
  const set = (configId: string, value: string): Promise<{ configOptions: Picker[] }> =>
    agent.request('session/set_config_option', { sessionId, configId, value });
  expect(chosen(opened.configOptions)).toEqual({ mode: 'manual', model: 'chat/scripted', thought_level: 'default' });
  await set('model', 'chat/other');
  await set('effort', 'high');
  const { configOptions } = await set('mode', 'edits');
  expect(chosen(configOptions)).toEqual({ mode: 'edits', model: 'chat/other', thought_level: 'high' });
  await editor.prompt('hi');
  expect(JSON.parse(p.sent())).toMatchObject({ model: 'other', reasoning_effort: 'high' });

  await expect(set('effort', 'heroic')).rejects.toMatchObject({ code: -32602, message: /Choose from: default/ });
  await expect(set('colour', 'red')).rejects.toMatchObject({ code: -32602 });
  await editor.prompt('/model chat/third');
  expect(chosen(editor.of('config_option_update').at(-1).configOptions)).toMatchObject({ model: 'chat/third' });
});

test('a prompt reports the tokens so far, and a turn that fails has still reported its cost', async () => {
  const editor = await openEditor({ provider: { retries: 0 } });
  const { p, agent, sessionId } = editor;
  const usage = { input: 1000, output: 100, cached: 400, cost: 0.25 };
  p.model.script = [{ text: 'Hello.', usage }];
  expect(await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'hi' }] })).toMatchObject({
    usage: { inputTokens: 1000, outputTokens: 100, cachedReadTokens: 400, totalTokens: 1100 },
  });
  const cost = (): number => editor.of('usage_update').at(-1).cost.amount;
  expect(cost()).toBe(0.25);
  await expect(editor.prompt('again', [{ ...call('list', {}), usage }, { status: 400 }])).rejects.toThrow();
  expect(cost()).toBe(0.5);
});

test('with no key an editor is asked to sign in, and a key that is saved meanwhile is taken up', async () => {
  const p = await project();
  delete p.env.TEST_KEY;
  const editor = await openEditor({ p, capabilities: { auth: { terminal: true } } });
  expect(editor.authMethods).toMatchObject([{ type: 'terminal', args: ['--setup'] }, { id: 'saved-key' }]);
  const signIn = (): Promise<unknown> => editor.agent.request('authenticate', { methodId: 'saved-key' });
  for (const attempt of [() => editor.prompt('hi'), signIn])
    await expect(attempt()).rejects.toMatchObject({
      code: -32000,
      message: expect.stringContaining('cairn auth chat'),
    });
  await p.ok(['auth', 'chat'], { input: KEY });
  await signIn();
  expect([await editor.prompt('hi', ['Hello.']), editor.text()]).toEqual(['end_turn', 'Hello.']);
});

test("an editor's other folders count as inside the workspace", async () => {
  const editor = await openEditor({ defaults: { mode: 'edits' }, files: { '../lib/a.txt': 'a' } });
  await editor.open({ additionalDirectories: [editor.p.at('../lib')] });
  await editor.prompt('write', [call('write', { path: '../lib/b.txt', content: 'b' })]);
  expect([editor.p.read('../lib/b.txt'), editor.asked]).toEqual(['b', []]);
});

test('started as Harbor starts it, it uses the model that was asked for, and works outside its folder', async () => {
  const p = await project();
  const env = { ACP_RUNNER_REQUESTED_MODEL: 'chat/unlisted' };
  const child = p.start(['acp', '--yes', '--add-dir', '/'], { input: null, env });
  const editor = await connect(p, child.stdin, child.stdout.map(Buffer.from));
  await editor.open();
  await editor.prompt('write', [call('write', { path: p.at('../etc/b.txt'), content: 'b' })]);
  expect([p.read('../etc/b.txt'), editor.asked, JSON.parse(p.sent()).model]).toEqual(['b', [], 'unlisted']);
});
