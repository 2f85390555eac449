import http from 'node:http';
import OpenAI from 'openai';
import { expect, test } from 'vitest';
import { bash, call } from '../support/model-server.ts';
import { picture, sentSizes } from '../support/picture.ts';
import { chat, collect, PNG, serve, TOKEN } from './serve.ts';

const streamed = async (client, more) =>
  client.chat.completions
    .stream(chat('hi', { stream_options: { include_usage: true }, ...more }))
    .finalChatCompletion();
const plain = (client, more) => client.chat.completions.create(chat('hi', more));
const BOTH = [
  ['streamed', streamed],
  ['unstreamed', plain],
];

test('the models are the profiles, and any other is not found', async () => {
  const { p, client } = await serve();
  p.write(`${p.env.CAIRN_HOME}/agents/critic.md`, 'Find faults.');
  expect((await client.models.list()).data.map(({ id }) => id)).toEqual(expect.arrayContaining(['coder', 'critic']));
  expect(await client.models.retrieve('critic')).toMatchObject({ id: 'critic', object: 'model' });
  await expect(plain(client, { model: 'gpt-4o' })).rejects.toMatchObject({ status: 404, code: 'model_not_found' });
  expect(p.model.requests).toEqual([]);
});

test.each(BOTH)('%s, an answer has the text and the usage of every step, and nothing is saved', async (_, ask) => {
  const { p, client, sessions } = await serve({ files: { 'a.txt': 'alpha' } });
  p.model.script = [
    { text: 'Looking.', ...call('read', { path: 'a.txt' }), usage: { input: 100, output: 5 } },
    { text: 'It says alpha.', usage: { input: 120, output: 7, cached: 90 } },
  ];
  expect(await ask(client)).toMatchObject({
    choices: [{ message: { role: 'assistant', content: 'Looking.\n\nIt says alpha.' }, finish_reason: 'stop' }],
    usage: {
      prompt_tokens: 220,
      completion_tokens: 12,
      total_tokens: 232,
      prompt_tokens_details: { cached_tokens: 90 },
    },
  });
  expect(sessions()).toEqual([]);
});

test.each(BOTH)('%s, a retry after some text doubles none of it', async (_, ask) => {
  const { p, client } = await serve();
  p.model.script = [{ text: 'The answer', drop: true }, 'The answer is 42.'];
  expect((await ask(client)).choices[0].message.content).toBe('The answer is 42.');
  expect(p.model.requests).toHaveLength(2);
});

test.each(BOTH)('%s, a failed turn is an error that the client does not repeat', async (_, ask) => {
  const { p, server } = await serve();
  p.model.always = { status: 401 };
  await expect(ask(new OpenAI({ baseURL: server.url, apiKey: TOKEN }))).rejects.toThrow(/key/i);
  expect(p.model.requests).toHaveLength(1);
});

test.each(BOTH)('%s, max_tokens cuts the answer and stops the turn', async (_, ask) => {
  const { p, client } = await serve();
  p.model.script = [{ text: 'word '.repeat(50), hang: true }];
  const [choice] = (await ask(client, { max_tokens: 5 })).choices;
  expect(choice).toMatchObject({ finish_reason: 'length', message: { content: 'word '.repeat(4) } });
});

test("tools run under the server's mode, and what would ask is refused", async () => {
  const { p, client } = await serve({ defaults: { mode: 'edits' } });
  p.model.script = [call('write', { path: 'written', content: 'x' }), bash('touch ran'), 'Done.'];
  await plain(client);
  expect([p.has('written'), p.has('ran')]).toEqual([true, false]);
  expect(p.model.requests.at(-1).results.at(-1)).toMatch(/nobody to ask/);
});

test("a client's system message follows the profile's prompt, and its history and images reach the model", async () => {
  const { p, client } = await serve();
  await plain(client);
  const [ownFirstLine] = p.model.requests[0].body.messages[0].content.split('\n');
  const image = { type: 'image_url', image_url: { url: `data:image/png;base64,${PNG}` } };
  const messages = [
    { role: 'developer', content: 'Answer in French.' },
    { role: 'user', content: 'earlier question' },
    { role: 'assistant', content: 'earlier answer', refusal: null },
    { role: 'user', content: [image] },
  ];
  await plain(client, { messages, temperature: 0.3 });
  const { messages: sent, temperature } = p.model.requests[1].body;
  expect(sent[0].content.startsWith(ownFirstLine)).toBe(true);
  expect(sent[0].content).toContain('Answer in French.');
  expect(JSON.stringify(sent.slice(1))).toMatch(/earlier question.*earlier answer.*iVBORw0KGgo/);
  expect(temperature).toBe(0.3);
});

test("a client's text attaches no file and runs no command", async () => {
  const { p, client } = await serve({ files: { 'private.txt': 'PRIVATE-WORDS' } });
  await client.chat.completions.create(chat('/mode auto @private.txt'));
  expect(p.sent()).toContain('/mode auto @private.txt');
  expect(p.sent()).not.toContain('PRIVATE-WORDS');
});

test('what Cairn cannot honour is refused by name, and defaults that ask for nothing pass', async () => {
  const { p, client } = await serve();
  const part = (content) => ({ messages: [{ role: 'user', content: [content] }] });
  const image = (url) => part({ type: 'image_url', image_url: { url } });
  const faults = [
    ['tools', { tools: [{ type: 'function', function: { name: 'f' } }] }],
    ['tool_choice', { tool_choice: 'none' }],
    ['n', { n: 2 }],
    ['response_format', { response_format: { type: 'json_object' } }],
    ['logprobs', { logprobs: true }],
    ['stop[0]', { stop: [7] }],
    ['top_p', { top_p: 2 }],
    ['prediction', { prediction: {} }],
    ['temperature', { temperature: 3 }],
    ['stream', { stream: 'yes' }],
    ['model', { model: undefined }],
    ['messages', { messages: undefined }],
    ['messages', { messages: [] }],
    ['messages', { messages: [{ role: 'user', content: ' ' }] }],
    ['messages[0]', { messages: [null] }],
    ['messages[0].content', { messages: [{ role: 'user', content: 7 }] }],
    ['messages[0].role', { messages: [{ role: 'tool', content: 'x', tool_call_id: 'a' }] }],
    ['messages[0].content[0].type', part({ type: 'input_audio' })],
    ['messages[0].content[0].image_url.url', image(`${p.model.origin}/a.png`)],
    ['messages[0].content[0].image_url.url', image('data:image/png;base64,AAAA')],
  ];
  for (const [param, more] of faults)
    await expect(plain(client, more), param).rejects.toMatchObject({
      status: 400,
      param,
      message: expect.stringContaining(param),
    });
  expect(p.model.requests).toEqual([]);
  const harmless = {
    n: 1,
    top_p: 1,
    tools: [],
    stop: null,
    seed: null,
    logprobs: false,
    user: 'u',
    presence_penalty: 0,
  };
  expect((await plain(client, { ...harmless, response_format: { type: 'text' } })).choices).toHaveLength(1);
});

/** Resolves on the reply's head, whether or not the body has all been sent. */
function post(server, headers, write) {
  return new Promise((resolve, reject) => {
    const request = http.request(
      `${server.url}/chat/completions`,
      { method: 'POST', headers, agent: false },
      (reply) => {
        resolve(reply);
        request.destroy();
      },
    );
    write(request.on('error', reject));
  });
}

test('a wrong token and an oversize body are refused before the body has arrived', async () => {
  const { p, server } = await serve();
  const authorization = `Bearer ${TOKEN}`;
  const open = (request) => request.write('{');
  const stranger = await post(server, { authorization: 'Bearer wrong', origin: server.url }, open);
  expect(stranger.statusCode).toBe(401);
  expect(Object.keys(stranger.headers).join()).not.toContain('access-control');
  expect((await post(server, {}, open)).statusCode).toBe(401);
  expect((await post(server, { authorization, 'content-length': 21 << 20 }, open)).statusCode).toBe(413);
  expect((await post(server, { authorization }, (request) => request.write(Buffer.alloc(21 << 20)))).statusCode).toBe(
    413,
  );
  for (const body of ['{"model":', '[]', 'null', ''])
    expect((await post(server, { authorization }, (request) => request.end(body))).statusCode).toBe(400);
  expect(p.model.requests).toEqual([]);
});

test.each([true, false])('a disconnect cancels the turn and frees its place (stream: %s)', async (stream) => {
  const { p, client, ends } = await serve({ maxSessions: 1 });
  p.model.script = [{ text: 'Thinking', hang: true }];
  const leave = new AbortController();
  const first = collect(client.chat.completions.create(chat('hi', { stream }), { signal: leave.signal })).catch(
    () => {},
  );
  await expect.poll(() => p.model.requests).toHaveLength(1);
  await expect(plain(client)).rejects.toMatchObject({ status: 429, code: 'too_many_sessions' });
  leave.abort();
  await first;
  await expect.poll(() => ends).toEqual(['interrupted']);
  await expect.poll(() => plain(client).then(({ object }) => object)).toBe('chat.completion');
});

test('a chat completion leaves nothing in the database', async () => {
  const { cairn, client } = await serve();
  expect((await plain(client)).choices[0].message.content).toBe('Done.');
  for (const table of ['sessions', 'entries', 'session_values', 'leases'])
    expect(cairn.project.db.all(`SELECT * FROM ${table}`), table).toEqual([]);
});

test('an image too large for a provider is scaled', async () => {
  const { p, client } = await serve();
  const url = `data:image/png;base64,${(await picture(4000, 100).png().toBuffer()).toString('base64')}`;
  await plain(client, { messages: [{ role: 'user', content: [{ type: 'image_url', image_url: { url } }] }] });
  expect(await sentSizes(p)).toEqual(['2000×50']);
});

test.each([false, true])(
  'sampling fields are taken, and stop cuts each reply but not the work (stream: %s)',
  async (stream) => {
    const { p, client } = await serve({ defaults: { mode: 'auto' } });
    p.model.script = [
      { text: 'Writing. END OF IT', calls: [['write', { path: 'a.txt', content: 'a' }]] },
      'Done. END OF',
    ];
    const fields = { stream, top_p: 0.9, seed: 7, frequency_penalty: 0.5, presence_penalty: 0.5, stop: ' END OF IT' };
    const reply = client.chat.completions.create(chat('hi', fields));
    const text = stream
      ? (await collect(reply)).map(({ choices }) => choices[0].delta.content ?? '').join('')
      : (await reply).choices[0].message.content;
    expect([text, p.read('a.txt')]).toEqual(['Writing.\n\nDone. END OF', 'a']);
  },
);
