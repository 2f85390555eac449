import { expect, test } from 'vitest';
import { collect, PNG, serve } from './serve.ts';

const create = (client, input, more = {}) => client.responses.create({ model: 'coder', input, ...more });
const after = ({ id }, more) => ({ previous_response_id: id, ...more });

test("a stream satisfies the client's helper, and replays from any event", async () => {
  const { p, client } = await serve();
  p.model.script = [{ text: 'A rather longer answer.', usage: { input: 30, output: 6 } }];
  const stream = client.responses.stream({ model: 'coder', input: 'hi' });
  const events = await collect(stream);
  const final = await stream.finalResponse();
  expect([...new Set(events.map(({ type }) => type.replace('response.', '')))].join(' ')).toBe(
    'created in_progress output_item.added content_part.added output_text.delta output_text.done content_part.done output_item.done completed',
  );
  expect(events.map((event) => event.sequence_number)).toEqual([...events.keys()]);
  const expected = { status: 'completed', output_text: 'A rather longer answer.', usage: { total_tokens: 36 } };
  expect(await client.responses.retrieve(final.id)).toMatchObject(expected);
  const rest = await collect(client.responses.retrieve(final.id, { stream: true, starting_after: 4 }));
  expect(rest[0]).toMatchObject({ sequence_number: 5, delta: events[5].delta });
  expect(rest).toHaveLength(events.length - 5);
});

test('a stored response is an ordinary session, and goes on after a restart', async () => {
  const before = await serve();
  const input = [
    { role: 'developer', content: 'LASTING-RULE' },
    {
      role: 'user',
      content: [
        { type: 'input_text', text: 'first' },
        { type: 'input_image', image_url: `data:image/png;base64,${PNG}` },
      ],
    },
  ];
  const first = await create(before.client, input, { instructions: 'PASSING-RULE', metadata: { job: '7' } });
  expect(before.p.sent()).toContain('PASSING-RULE');
  await before.server.close();
  const { p, cairn, client, sessions } = await serve({ p: before.p });
  expect(await client.responses.retrieve(first.id)).toEqual(first);
  await create(client, 'second', after(first));
  expect(p.sent()).toMatch(/LASTING-RULE.*first.*iVBORw0KGgo.*second/);
  expect(p.sent()).not.toContain('PASSING-RULE');
  expect(sessions()).toMatchObject([{ title: 'first', messageCount: 4 }]);
  cairn.sessions.delete(sessions()[0].id);
  await expect(client.responses.retrieve(first.id)).rejects.toMatchObject({ status: 404 });
});

test('continuing an earlier or a busy response forks it', async () => {
  const { p, client, sessions } = await serve();
  const root = await create(client, 'ROOT');
  p.model.script = [{ text: 'Slow', hang: true }];
  const busy = await create(client, 'LEFT', after(root, { background: true }));
  await expect.poll(() => p.model.requests).toHaveLength(2);
  await create(client, 'RIGHT', after(root));
  expect(p.sent().match(/ROOT|LEFT|RIGHT/g)).toEqual(['ROOT', 'RIGHT']);
  await client.responses.cancel(busy.id);
  await create(client, 'THIRD', after(root));
  expect(p.sent().match(/ROOT|LEFT|RIGHT|THIRD/g)).toEqual(['ROOT', 'THIRD']);
  expect(sessions().filter(({ parentId }) => parentId)).toHaveLength(2);
});

test('store: false leaves nothing, even when it continues a stored response', async () => {
  const { p, client, sessions } = await serve();
  const root = await create(client, 'ROOT');
  await create(client, 'LATER', after(root));
  const stored = sessions();
  const passing = await create(client, 'PASSING', after(root, { store: false }));
  expect(p.sent().match(/ROOT|LATER|PASSING/g)).toEqual(['ROOT', 'PASSING']);
  expect(sessions()).toEqual(stored);
  await expect(client.responses.retrieve(passing.id)).rejects.toMatchObject({ status: 404 });
  await expect(create(client, 'x', after(passing))).rejects.toMatchObject({ param: 'previous_response_id' });
});

test('a background response outlives its client, can be followed, and keeps its text when cancelled', async () => {
  const { p, client, ends } = await serve();
  p.model.script = [{ text: 'So far', hang: true }];
  let id = '';
  for await (const event of await create(client, 'hi', { background: true, stream: true })) {
    id ||= event.response.id;
    if (event.delta) break;
  }
  const following = await client.responses.retrieve(id, { stream: true });
  expect([(await client.responses.retrieve(id)).status, ends]).toEqual(['in_progress', []]);
  const cancelled = { status: 'cancelled', output: [{ content: [{ text: 'So far' }] }] };
  expect(await client.responses.cancel(id)).toMatchObject(cancelled);
  expect(await client.responses.cancel(id)).toMatchObject(cancelled);
  expect((await collect(following)).at(-1).response).toMatchObject(cancelled);
  await expect(client.responses.cancel((await create(client, 'hi')).id)).rejects.toMatchObject({ status: 400 });
});

test('a failed turn ends its stream as failed, with the cause', async () => {
  const { p, client } = await serve();
  p.model.always = { status: 401 };
  const last = (await collect(create(client, 'hi', { stream: true }))).at(-1);
  expect(last).toMatchObject({
    type: 'response.failed',
    response: { error: { message: expect.stringMatching(/key/i) } },
  });
  await expect(create(client, 'hi')).rejects.toMatchObject({ status: 502, code: 'turn_failed' });
});

test('what Cairn cannot honour is refused by name, and nothing is stored', async () => {
  const { p, client, sessions } = await serve();
  const faults = [
    ['tools', { tools: [{ type: 'web_search' }] }],
    ['text.format', { text: { format: { type: 'json_object' } } }],
    ['conversation', { conversation: 'conv_1' }],
    ['background', { background: true, store: false }],
    ['input', { input: undefined }],
    ['input[0].role', { input: [{ type: 'function_call_output', call_id: 'a', output: '' }] }],
  ];
  for (const [param, more] of faults)
    await expect(create(client, 'hi', more)).rejects.toMatchObject({ status: 400, param });
  expect([p.model.requests, sessions()]).toEqual([[], []]);
});

test('an item_reference stands for an earlier answer, and an unknown one is named', async () => {
  const { p, client } = await serve();
  p.model.script = ['The first answer.', 'The second answer.'];
  const [{ id }] = (await create(client, 'one')).output;
  const dialogue = (reference: object): object[] => [
    { role: 'user', content: 'one' },
    reference,
    { role: 'user', content: 'two' },
  ];
  await create(client, dialogue({ type: 'item_reference', id }), { top_p: 0.9 });
  expect(JSON.parse(p.sent()).messages.at(-2)).toEqual({ role: 'assistant', content: 'The first answer.' });
  await expect(create(client, dialogue({ id: 'msg_unknown' }))).rejects.toMatchObject({
    status: 404,
    param: 'input[1].id',
  });
});
