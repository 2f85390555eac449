import { expect, onTestFinished, test, vi } from 'vitest';
import { textOf, userMessage } from '../../src/protocol/messages.ts';
import { sse } from '../support/model/streams.ts';
import { complaint, connect, HOSTED, image } from './connect.ts';

const hi = userMessage('hi');
const find = {
  name: 'find',
  description: 'Find.',
  parameters: { type: 'object', properties: { pattern: { type: 'string', pattern: '[a-z]+' } } },
};
const calling = (...ids) => [
  { role: 'assistant', stop: 'end', content: ids.map((id) => ({ type: 'call', id, name: 'find', arguments: '{}' })) },
  ...ids.map((callId) => ({ role: 'tool', callId, name: 'find', ok: true, text: 'found' })),
];
const roles = ({ body }) => body.messages.map(({ role }) => role).join(' ');

test('a model that wants the Responses API gets it, at once in the next run', async () => {
  const { server, ask, restart } = await connect('chat', { host: HOSTED });
  server.script = [complaint('Function tools are not supported in /v1/chat/completions. Use /v1/responses.')];
  expect((await ask({ tools: [find], effort: 'high' })).origin.wire).toBe('responses');
  await ask({ tools: [find], via: restart() });
  expect(server.requests.map(({ wire, tools }) => `${wire} ${tools}`)).toEqual([
    'chat find',
    'responses find',
    'responses find',
  ]);
  expect(server.requests[1].body.reasoning.effort).toBe('high');
});

test('a model that the Responses API does not serve gets Chat Completions', async () => {
  const { server, ask } = await connect('responses');
  server.script = [complaint('This model is not supported by Responses API.')];
  expect((await ask()).origin.wire).toBe('chat');
});

test('what was learned from a hosted provider expires', async () => {
  const { server, ask, restart, sent } = await connect('chat', { host: HOSTED });
  server.script = [complaint('Unsupported: temperature')];
  await ask({ temperature: 1 });
  vi.setSystemTime(Date.now() + 8 * 24 * 3_600_000);
  onTestFinished(() => vi.useRealTimers());
  await ask({ temperature: 1, via: restart() });
  expect(sent().body.temperature).toBe(1);
});

test.each([
  '"thinking.type.disabled" is refused. Use "thinking.type.adaptive".',
  "thinking.type: Input should be 'adaptive'",
])('a refusal to stop thinking leaves the other efforts alone: %s', async (message) => {
  const { server, ask, sent } = await connect('anthropic', { id: 'claude-opus-5-5' });
  server.always = ({ body }) => (body.thinking?.type === 'adaptive' ? 'Hello.' : complaint(message));
  await ask({ effort: 'none' });
  await ask({ effort: 'high' });
  expect([server.requests.length, sent().body.output_config]).toEqual([3, { effort: 'high' }]);
});

test('every reply carries reasoning_content for a server that asks, and unasked for DeepSeek', async () => {
  const history = [hi, ...calling('a'), hi];
  const asking = await connect('chat');
  asking.server.script = [complaint('thinking is enabled but reasoning_content is missing in assistant message 2')];
  const deepseek = await connect('chat', { name: 'deepseek' });
  for (const { ask, sent } of [asking, deepseek]) {
    await ask({ history });
    expect(sent().body.messages[2].reasoning_content).toBe('');
  }
  expect(asking.server.requests[0].raw).not.toContain('reasoning_content');
  expect(deepseek.server.requests).toHaveLength(1);
});

test('a complaint that comes as a 500 is answered with no retry', async () => {
  const { server, ask, sent, of } = await connect('chat', { retries: 4 });
  server.script = [complaint('image input is not supported - hint: provide the mmproj', 500)];
  await ask({ history: [userMessage('look', [image])] });
  expect([sent().raw.includes('image_url'), of('retry')]).toEqual([false, []]);
});

test('the user never speaks twice in a row on the chat wire', async () => {
  const { ask, sent } = await connect('chat');
  await ask({ history: [hi, { role: 'note', kind: 'mode', text: 'Plan.' }, hi] });
  expect(roles(sent())).toBe('system user');
});

test.each(['This model only supports single tool-calls at once!', 'Conversation roles must alternate'])(
  'two calls go as two replies after "%s"',
  async (message) => {
    const { server, ask, sent } = await connect('chat');
    server.always = ({ body }) =>
      body.messages.some((m) => m.tool_calls?.length > 1) ? complaint(message, 500) : 'Hi.';
    await ask({ history: [hi, ...calling('a', 'b')] });
    expect(roles(sent())).toBe('system user assistant tool assistant tool');
  },
);

test('a pattern that the server cannot compile is left out, and an argument of that name stays', async () => {
  const { server, ask, sent } = await connect('chat');
  server.script = [complaint("JSON schema conversion failed: Pattern must start with '^' and end with '$'")];
  await ask({ tools: [find] });
  expect(sent().body.tools[0].function.parameters.properties).toEqual({ pattern: { type: 'string' } });
});

test('a low balance shortens one reply, and is said', async () => {
  const { server, ask, of } = await connect('chat');
  server.script = [complaint('You requested up to 65536 tokens, but can only afford 3000.', 402)];
  await ask();
  await ask();
  expect(server.requests.map(({ body }) => body.max_tokens)).toEqual([undefined, 3000, undefined]);
  expect(of('notice')).toMatchObject([{ text: expect.stringContaining('3000') }]);
});

test("a call's arguments are asked for as they are written, unless the server does not know how", async () => {
  const { server, ask } = await connect('anthropic');
  server.script = [complaint('tools.0.custom.eager_input_streaming: Extra inputs are not permitted')];
  await ask({ tools: [find] });
  expect(server.requests.map(({ body }) => body.tools[0].eager_input_streaming)).toEqual([true, undefined]);
});

test('Mistral is given the cache key', async () => {
  const { ask, sent } = await connect('chat', { name: 'mistral' });
  await ask({ cacheKey: 'session' });
  expect(sent().body.prompt_cache_key).toBe('session');
});

test('reasoning that is encrypted only in the last event goes back', async () => {
  const { server, ask, sent } = await connect('responses');
  const thought = { type: 'reasoning', id: 'rs_1', summary: [] };
  const said = { type: 'message', id: 'm', content: [{ type: 'output_text', text: 'Yes.' }] };
  const done = [thought, said].map((item, output_index) => ({ type: 'response.output_item.done', output_index, item }));
  const response = { output: [{ ...thought, encrypted_content: 'sealed' }, said] };
  server.script = [{ sse: sse(...done, { type: 'response.completed', response }) }];
  const reply = await ask();
  await ask({ history: [hi, reply, hi] });
  expect([textOf(reply), sent().body.input[1].encrypted_content]).toEqual(['Yes.', 'sealed']);
});

test("the body setting adds, merges and removes a request's fields", async () => {
  const body = { top_k: 20, reasoning: { exclude: true }, stream_options: null };
  const { ask, sent } = await connect('chat', { name: 'openrouter', body });
  await ask({ effort: 'low' });
  expect(sent().body).toMatchObject({ top_k: 20, reasoning: { effort: 'low', exclude: true } });
  expect(sent().raw).not.toContain('stream_options');
});
