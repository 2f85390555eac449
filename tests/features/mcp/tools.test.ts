import { describe, expect, test } from 'vitest';
import { call } from '../../support/model-server.ts';
import { slash } from '../../support/slash.ts';
import { connected, scripted, tool } from './peers/peers.ts';

const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
const texts = (turn) => turn.results.map(({ text }) => text);
const oks = (turn) => turn.results.map(({ ok }) => ok);

test('paged lists are read whole, and a bad tool is skipped with a warning', async () => {
  const odata = {
    type: 'object',
    properties: { $filter: { $ref: '#/$defs/text' } },
    $defs: { text: { type: 'string' } },
  };
  const tools = [tool('a'), tool('bad', { inputSchema: { type: 'string' } }), 7, tool('z', { inputSchema: odata })];
  const { p, talk, offered } = await connected({
    s: scripted({ tools, pageSize: 1, instructions: 'Stamp first.' }).entry,
  });
  const turn = await talk([call('mcp__s__z', { _filter: 'x' })]);
  expect(offered().map(({ name }) => name)).toEqual(['mcp__s__a', 'mcp__s__z']);
  expect(offered()[1].parameters.properties).toEqual({ _filter: { type: 'string' } });
  expect(texts(turn)).toEqual(['z {"$filter":"x"}']);
  expect(turn.notices).toEqual([
    expect.stringContaining('"bad" is skipped'),
    expect.stringContaining('A tool is skipped'),
  ]);
  expect(p.sent()).toContain('Stamp first.');
});

test('names that collide, hold dots or are too long each reach their own tool', async () => {
  const names = ['a.b', 'a_b', 'a/b', `${'x'.repeat(80)}1`, `${'x'.repeat(80)}2`];
  const servers = ['my.server', 'my_server'].map((server) => [
    server,
    scripted({ tools: names.map((name) => tool(name, { description: `${server} ${name}` })) }),
  ]);
  const { talk, offered } = await connected(Object.fromEntries(servers.map(([name, { entry }]) => [name, entry])));
  await talk([]);
  const tools = offered();
  expect(new Set(tools.map(({ name }) => name)).size).toBe(10);
  await talk([{ calls: tools.map(({ name }) => [name, {}]) }]);
  const reached = servers.flatMap(([server, { called }]) => called().map((name) => `${server} ${name}`));
  expect(reached).toEqual(tools.map(({ description }) => description));
});

test('images, resources and structured content are kept, and a wrong or damaged image becomes a note', async () => {
  const image = (bytes) => ({ type: 'image', mimeType: 'image/jpeg', data: bytes.toString('base64') });
  const content = [
    image(PNG),
    image(Buffer.from('not an image')),
    image(Buffer.concat([PNG, Buffer.alloc(4_000_000)])),
    { type: 'resource', resource: { uri: 'notes://1', text: 'embedded words' } },
    { type: 'resource_link', uri: 'notes://2', name: 'second' },
    { type: 'hologram' },
  ];
  const results = { mixed: { content, structuredContent: { total: 3 } } };
  const { p, talk } = await connected({ s: scripted({ tools: [tool('mixed')], results }).entry });
  const [text] = texts(await talk([call('mcp__s__mixed', {})]));
  expect(text).toMatch(/not a PNG.*is damaged.*embedded words.*notes:\/\/2 · second.*unknown kind.*"total":3/s);
  expect(p.sent().match(/data:image\/\w+/g)).toEqual(['data:image/png']);
});

test('a changed list takes effect at the next turn, and not in the middle of one', async () => {
  const { session, talk, offered } = await connected({ s: scripted({ tools: [tool('grow')] }).entry });
  await talk([call('mcp__s__grow', {})]);
  expect(offered()).toHaveLength(1);
  expect(texts(await talk([call('mcp__s__sprouted', {})]))).toEqual(['sprouted {}']);
  expect((await slash(session, '/mcp')).display.rows[0][2]).toBe('2 tools');
});

describe.each([
  ['offered directly', 1_000_000, (name, args = {}) => call(name, args)],
  ['offered by search', 64_000, (name, args = {}) => call('mcp_call', { tool: name, arguments: args })],
])('tools %s', (_, contextWindow, use) => {
  const filler = Array.from({ length: 90 }, (_, n) =>
    tool(`filler${n}`, { description: 'Pads the list. '.repeat(20) }),
  );
  const tools = [tool('touch'), tool('drop.table'), tool('look', { annotations: { readOnlyHint: true } }), ...filler];
  async function open(run, settings = {}) {
    const server = scripted({ tools });
    return { server, ...(await connected({ s: server.entry }, { run, settings, provider: { contextWindow } })) };
  }

  test('ask under their own name, with their arguments', async () => {
    const { server, talk } = await open({ attended: true, allow: ['mcp__s__look'] });
    const asked = [];
    const answer = (question) => asked.push(question) && { choice: 'no' };
    expect(oks(await talk([use('mcp__s__look'), use('mcp__s__touch', { path: 'a.txt' })], { answer }))).toEqual([
      true,
      false,
    ]);
    expect(asked).toMatchObject([
      { tool: 'mcp__s__touch', rules: ['mcp__s__touch'], preview: { text: expect.stringContaining('"a.txt"') } },
    ]);
    expect(server.called()).toEqual(['look']);
  });

  test('obey deny rules, however the name is spelled', async () => {
    const deny = ['mcp__s__touch', 'mcp__s__drop.table'];
    const { server, talk } = await open({ mode: 'auto' }, { permissions: { deny } });
    const turn = await talk([use('mcp__s__touch', { path: 'a.txt' }), use('mcp__s__drop_table')]);
    expect([turn.done.refused.length, server.called()]).toEqual([2, []]);
  });

  test('run in plan mode only when marked read-only', async () => {
    const { server, talk } = await open({ mode: 'plan', attended: true, allow: ['mcp__s__*'] });
    await talk([use('mcp__s__touch', { path: 'a.txt' }), use('mcp__s__look')], { answer: () => ({ choice: 'yes' }) });
    expect(server.called()).toEqual(['look']);
  });

  test('have their changes undone', async () => {
    const { p, session, talk } = await open({ mode: 'auto' });
    await talk([use('mcp__s__touch', { path: 'a.txt' })]);
    expect(p.has('a.txt')).toBe(true);
    await slash(session, '/undo');
    expect(p.has('a.txt')).toBe(false);
  });

  test('are inherited by a sub-agent', async () => {
    const { server, talk } = await open({ mode: 'auto' });
    const turn = await talk([call('task', { prompt: 'look', agent: 'coder' }), use('mcp__s__look')]);
    expect(turn.calls[1].parentCallId).toBe(turn.calls[0].id);
    expect(server.called()).toEqual(['look']);
  });
});

test('past a tenth of the window tools are found by search, and the offer stays the same', async () => {
  const filler = Array.from({ length: 200 }, (_, n) =>
    tool(`filler${n}`, { description: 'Create padding. '.repeat(10) }),
  );
  const inputSchema = { type: 'object', properties: { title: { type: 'string' } } };
  const tools = [...filler, tool('createIssue', { description: 'File a bug.', inputSchema })];
  const { p, cairn, talk, offered } = await connected(
    { s: scripted({ tools }).entry },
    { provider: { contextWindow: 64_000 } },
  );
  const [found, wrong] = texts(
    await talk([call('mcp_search', { query: 'create issues' }), call('mcp_call', { tool: 'x' })]),
  );
  expect(found).toMatch(/^mcp__s__createIssue: File a bug\.\n.*"title"/);
  expect(wrong).toContain('no MCP tool named "x"');
  expect(offered().map(({ name }) => name)).toEqual(['mcp_search', 'mcp_call']);
  await p.talk(cairn.start({ tools: ['mcp__s__createIssue'] }), []);
  expect(offered().map(({ name }) => name)).toEqual(['mcp__s__createIssue']);
});

test('more tools than a chat endpoint takes are searched, however small they are', async () => {
  const tools = Array.from({ length: 115 }, (_, n) => tool(`get${n}`));
  const { talk, offered } = await connected(
    { s: scripted({ tools }).entry },
    { provider: { contextWindow: 1_000_000 } },
  );
  await talk([]);
  expect(offered().map(({ name }) => name)).toEqual(['mcp_search', 'mcp_call']);
});
