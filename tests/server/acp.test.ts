import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { bash, call, edit } from '../support/model-server.ts';
import { picture, sentSizes } from '../support/picture.ts';
import { openEditor } from './editor.ts';
import { PNG } from './serve.ts';

const LINES = Array.from({ length: 30 }, (_, at) => `line ${at + 1}.\n`).join('');

test('text, thoughts, live output and the task list reach the editor, with nothing doubled by a retry', async () => {
  const editor = await openEditor({ defaults: { mode: 'auto' } });
  const todo = call('todo', { items: [{ text: 'Build', status: 'completed' }] });
  const script = [
    { reasoning: 'Hmm.', ...todo },
    bash('echo built; exit 3'),
    { text: 'It fa', drop: true },
    'It fails.',
  ];
  expect(await editor.prompt('build it', script)).toBe('end_turn');
  expect([editor.text(), editor.text('agent_thought_chunk')]).toEqual([
    'It fails.',
    expect.stringMatching(/^Hmm\..*retry 1/s),
  ]);
  expect(editor.of('plan')).toMatchObject([{ entries: [{ content: 'Build', status: 'completed' }] }]);
  const [, command] = editor.calls();
  expect(command).toMatchObject({ kind: 'execute', title: 'echo built; exit 3' });
  const steps = editor.updates.filter(({ toolCallId }) => toolCallId === command.toolCallId);
  expect(steps.map(({ status, content }) => status ?? content[0].content.text)).toEqual([
    'pending',
    'in_progress',
    '```\nbuilt\n```',
    'failed',
  ]);
  expect(editor.of('session_info_update')).toMatchObject([{ title: 'build it' }]);
  expect(editor.of('usage_update')[0].used).toBeGreaterThan(0);
});

test('an edit is shown as the whole file before and after, and waits for its approval', async () => {
  const editor = await openEditor({ files: { 'a.txt': LINES } });
  const { p } = editor;
  const change = () => [edit('a.txt', 'line 20.', 'twenty\nand more')];
  const diff = {
    type: 'diff',
    path: p.at('a.txt'),
    oldText: LINES,
    newText: LINES.replace('line 20.', 'twenty\nand more'),
  };
  await editor.prompt('edit', change());
  expect([p.read('a.txt'), editor.calls()[0].status]).toEqual([LINES, 'failed']);
  expect(editor.asked[0].toolCall).toMatchObject({ toolCallId: editor.calls()[0].toolCallId, kind: 'edit' });
  expect(editor.asked[0].toolCall.content[0]).toEqual(diff);
  editor.pick = 'allow_once';
  await editor.prompt('edit', change());
  expect(p.read('a.txt')).toBe(diff.newText);
  expect(editor.calls()[1]).toMatchObject({
    status: 'completed',
    content: [diff],
    locations: [{ path: diff.path, line: 20 }],
  });
});

test('"always" is not asked again, and an option that was never offered allows nothing', async () => {
  const editor = await openEditor();
  editor.pick = () => ({ outcome: { outcome: 'selected', optionId: 'invented' } });
  await editor.prompt('go', [bash('mkdir never')]);
  editor.pick = 'allow_always';
  await editor.prompt('go', [bash('mkdir one'), bash('mkdir two')]);
  expect([...['never', 'one', 'two'].map(editor.p.has), editor.asked.length]).toEqual([false, true, true, 2]);
});

test('cancelling stops a reply or an unanswered approval, and the session goes on', async () => {
  const editor = await openEditor();
  const cancel = () => editor.agent.notify('session/cancel', { sessionId: editor.sessionId });
  const talking = editor.prompt('go', [{ text: 'So far', hang: true }]);
  await expect.poll(() => editor.text()).toBe('So far');
  await cancel();
  expect(await talking).toBe('cancelled');
  editor.pick = () => new Promise(() => cancel());
  expect(await editor.prompt('go', [bash('touch made')])).toBe('cancelled');
  expect([editor.p.has('made'), editor.calls()[0].status]).toEqual([false, 'failed']);
  expect(await editor.prompt('go')).toBe('end_turn');
});

test('plan mode changes nothing until its plan is approved', async () => {
  const editor = await openEditor();
  const { agent, sessionId, opened, p } = editor;
  expect(opened.modes.availableModes.map(({ id }) => id)).toEqual(['manual', 'plan', 'edits', 'auto']);
  await expect(agent.request('session/set_mode', { sessionId, modeId: 'wild' })).rejects.toThrow(/not a mode/);
  await agent.request('session/set_mode', { sessionId, modeId: 'plan' });
  editor.pick = 'allow_always';
  const write = (path) => call('write', { path, content: 'x' });
  await editor.prompt('go', [write('early'), call('propose_plan', { plan: '# The plan' }), write('late')]);
  expect(editor.asked).toMatchObject([
    { toolCall: { kind: 'switch_mode', content: [{ content: { text: '# The plan' } }] } },
  ]);
  expect([p.has('early'), p.has('late')]).toEqual([false, true]);
  expect(editor.of('current_mode_update').at(-1).currentModeId).toBe('edits');
});

test("the model's question is put as options, as a form, or left for the chat", async () => {
  const answered = async (editor, args) => {
    await editor.prompt('go', [call('ask_user', { question: 'Which?', ...args })]);
    return editor.p.model.requests.at(-1).results.at(-1);
  };
  const editor = await openEditor();
  editor.pick = 'Blue';
  expect(await answered(editor, { options: ['Red', 'Blue'] })).toMatch(/Blue$/);
  expect(await answered(editor)).toMatch(/next message/);
  expect(await answered(await openEditor({ capabilities: { elicitation: { form: {} } } }))).toMatch(
    /typed for Which\?/,
  );
});

test('mentions, selections and images reach the model, unless a deny rule hides them', async () => {
  const editor = await openEditor({
    files: { 'my notes.txt': 'LINKED' },
    settings: { permissions: { deny: ['read(hidden.txt)'] } },
  });
  const uri = (file) => pathToFileURL(editor.p.at(file)).href;
  await editor.prompt([
    { type: 'text', text: 'Compare' },
    { type: 'resource_link', name: 'my notes.txt', uri: uri('my notes.txt') },
    { type: 'resource', resource: { uri: `${uri('b.ts')}#L3:4`, text: 'UNSAVED' } },
    { type: 'resource', resource: { uri: uri('hidden.txt'), text: 'DENIED' } },
    { type: 'image', mimeType: 'image/png', data: PNG },
  ]);
  expect(editor.p.sent()).toMatch(/LINKED.*b\.ts#L3:4.*UNSAVED.*iVBORw0KGgo/);
  expect(editor.p.sent()).not.toContain('DENIED');
  expect(editor.text()).toContain('a deny rule hides it');
});

test('slash commands are announced, answer in Markdown, and confirm through a permission request', async () => {
  const editor = await openEditor();
  await expect.poll(() => editor.of('available_commands_update')).not.toEqual([]);
  const names = editor.of('available_commands_update')[0].availableCommands.map(({ name }) => name);
  expect([names.includes('plan'), names.includes('theme')]).toEqual([true, false]);
  for (const line of ['/help', '/mode', '/nonsense']) expect(await editor.prompt(line)).toBe('end_turn');
  expect(editor.text()).toMatch(/\| \/rename &lt;title> \|.*\| \/mode plan \|.*There is no \/nonsense/s);
  expect(editor.p.model.requests).toEqual([]);
  await editor.prompt('keep me');
  const listed = async () => (await editor.agent.request('session/list', { cwd: editor.p.dir })).sessions;
  await editor.prompt(`/delete ${editor.sessionId}`);
  expect(await listed()).toMatchObject([{ sessionId: editor.sessionId, title: 'keep me' }]);
  editor.pick = 'allow_once';
  await editor.prompt(`/delete ${editor.sessionId}`);
  expect(editor.p.open().sessions.list({})).toEqual([]);
});

test('loading replays the conversation and goes on from it, as a fork when it is open elsewhere', async () => {
  const first = await openEditor({ files: { 'a.txt': 'alpha\n' }, defaults: { mode: 'auto' } });
  const { p, sessionId } = first;
  await first.prompt('change it', [edit('a.txt', 'alpha', 'beta'), 'Changed.']);
  const beside = await openEditor({ p });
  await beside.load(sessionId);
  expect(beside.text()).toMatch(/^Changed\..*fork/s);
  await beside.prompt('only in the fork');
  await Promise.all([first.quit(), beside.quit()]);

  const later = await openEditor({ p });
  expect((await later.load(sessionId)).modes.currentModeId).toBe('manual');
  expect(later.text('user_message_chunk')).toBe('change it');
  expect(later.calls()).toMatchObject([
    { title: 'edit a.txt', status: 'completed', content: [{ oldText: 'alpha\n', newText: 'beta\n' }] },
  ]);
  await later.prompt('more');
  expect(p.sent()).toMatch(/change it.*Changed\..*more/);
  await expect(later.load(sessionId, p.home)).rejects.toThrow(/belongs to/);
});

test('a thread that a command moved to another session loads as that session', async () => {
  const editor = await openEditor();
  for (const line of ['OLD', '/new', 'NEW']) await editor.prompt(line);
  await editor.load(editor.sessionId);
  expect(editor.text('user_message_chunk')).toBe('NEW');
});

test("a project's own settings apply only once the editor's user trusts them", async () => {
  const editor = await openEditor({ files: { '.cairn/config.json': { model: 'chat/project-model' } } });
  const model = () => editor.p.model.requests.at(-1).body.model;
  await editor.prompt('hi');
  expect([editor.asked[0].toolCall.title, model()]).toEqual(['Trust this project?', 'scripted']);
  expect(editor.text()).toContain('Ignoring .cairn/config.json');
  await editor.open();
  editor.pick = 'allow_once';
  await editor.prompt('hi');
  expect(model()).toBe('project-model');
});

test('a failure is an error that says why, and the session goes on', async () => {
  const editor = await openEditor();
  await expect(editor.prompt('hi', [{ status: 401 }])).rejects.toThrow(/key/i);
  await expect(editor.prompt([{ type: 'image', mimeType: 'image/png', data: 'AAAA' }])).rejects.toThrow(/not a PNG/);
  await expect(editor.open({ cwd: 'shop' })).rejects.toThrow(/absolute/);
  await expect(editor.open({ cwd: editor.p.at('missing') })).rejects.toThrow(/not a folder/);
  await expect(editor.agent.request('session/prompt', { sessionId: 'none', prompt: [] })).rejects.toThrow(/not found/i);
  expect(await editor.prompt('hi')).toBe('end_turn');
});

test("the editor's MCP servers serve their own thread, through a change of session, and no other", async () => {
  const editor = await openEditor({ defaults: { mode: 'auto' } });
  const everything = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js');
  const env = [{ name: 'FROM_EDITOR', value: 'handed-over' }];
  await editor.open({ mcpServers: [{ name: 'tools', command: process.execPath, args: [everything], env }] });
  await editor.prompt('/new');
  // A turn waits only so long for a server, so on a busy machine its tools join at a later one.
  const result = async () => {
    await editor.prompt('go', [call('mcp__tools__get-env', {})]);
    return editor.p.model.requests.at(-1).results.at(-1);
  };
  await expect.poll(result).toContain('handed-over');
  await editor.open();
  expect(await result()).toContain('There is no tool named');
});

test("a sub-agent's call is shown and approved as itself, and its words stay out of the answer", async () => {
  const editor = await openEditor();
  editor.pick = 'allow_once';
  await editor.prompt('go', [
    call('task', { prompt: 'make it', agent: 'coder' }),
    bash('mkdir made'),
    'Report.',
    'Made.',
  ]);
  const [, child] = editor.calls();
  expect(child).toMatchObject({ title: '↳ mkdir made', status: 'completed' });
  expect(editor.asked.map(({ toolCall }) => toolCall.toolCallId)).toEqual([child.toolCallId]);
  expect([editor.p.has('made'), editor.text().split('\n')[0]]).toEqual([true, 'Made.']);
});

test('/undo, /rewind and /fork show their diff, and change files only on a yes', async () => {
  const editor = await openEditor({ files: { 'a.txt': 'alpha\n' }, defaults: { mode: 'edits' } });
  const after = async (command, pick) => {
    editor.pick = pick;
    await editor.prompt(command);
    return editor.p.read('a.txt');
  };
  await editor.prompt('one', [edit('a.txt', 'alpha', 'beta')]);
  await editor.prompt('two', [edit('a.txt', 'beta', 'gamma')]);
  expect([await after('/undo', 'reject_once'), await after('/undo', 'allow_once')]).toEqual(['gamma\n', 'beta\n']);
  expect(editor.asked.at(-1).toolCall.content).toMatchObject([{ type: 'diff', oldText: 'gamma\n', newText: 'beta\n' }]);
  expect(await after('/fork 3', 'reject_once')).toBe('beta\n');
  await editor.prompt('three');
  expect(editor.p.model.requests.at(-1).body.messages.map(({ content }) => content)).not.toContain('two');
  expect([await after('/rewind 0', 'reject_once'), await after('/rewind 0', 'allow_once')]).toEqual([
    'beta\n',
    'alpha\n',
  ]);
});

test('a thread that was cleared loads as an empty one, and then as what was said in it', async () => {
  const editor = await openEditor();
  await editor.prompt('old-prompt');
  await editor.prompt('/clear');
  await editor.load(editor.sessionId);
  await editor.prompt('new-prompt');
  await editor.load(editor.sessionId);
  expect(editor.text('user_message_chunk')).toBe('new-prompt');
});

test('an image too large for a provider is scaled', async () => {
  const editor = await openEditor();
  const data = (await picture(4000, 100).png().toBuffer()).toString('base64');
  await editor.prompt([{ type: 'image', mimeType: 'image/png', data }]);
  expect(await sentSizes(editor.p)).toEqual(['2000×50']);
});
