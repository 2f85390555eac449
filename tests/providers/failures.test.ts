import { describe, expect, test } from 'vitest';
import { textOf, WIRES } from '../../src/protocol/messages.ts';
import { sse } from '../support/model/streams.ts';
import { complaint, connect, HOSTED, listen } from './connect.ts';

const busy = (status, headers = { 'retry-after-ms': '1' }) => ({ status, headers });

describe.each(WIRES)('on the %s wire', (wire) => {
  test('passing failures are retried visibly, with no text doubled', async () => {
    const { server, ask, of } = await connect(wire, { retries: 4 });
    server.script = [{ text: 'Half an ans', drop: true }, busy(429), busy(529), busy(500), 'Whole.'];
    expect(textOf(await ask())).toBe('Whole.');
    expect(of('retry').map(({ attempt, reason }) => `${attempt} ${/dropped|\d+/.exec(reason)}`)).toEqual([
      '1 dropped',
      '2 429',
      '3 529',
      '4 500',
    ]);
  });

  test('an empty stream is a dropped connection, and keep-alives are a stall', async () => {
    const dropping = await connect(wire);
    dropping.server.always = { sse: '' };
    await expect(dropping.ask()).rejects.toThrow(/dropped/);
    const stalling = await connect(wire, { stallMs: 200 });
    stalling.server.always = { hang: true };
    await expect(stalling.ask()).rejects.toThrow(/sent nothing for 0.2 s.*stallMs/);
  });

  test("an interrupt mid-stream rejects with the signal's reason", async () => {
    const { server, ask, of } = await connect(wire, { stallMs: 2 ** 40 });
    server.always = { text: 'Partly', hang: true };
    const stop = new AbortController();
    const asking = ask({ signal: stop.signal });
    await expect.poll(() => of('text')).not.toEqual([]);
    stop.abort('stopped');
    await expect(asking).rejects.toBe('stopped');
  });

  test("an error in mid-stream keeps the provider's message", async () => {
    const { server, ask } = await connect(wire);
    server.script = [{ sse: sse({ type: 'error', error: { type: 'overloaded_error', message: 'Too busy' } }) }];
    await expect(ask()).rejects.toMatchObject({ failure: 'unavailable', message: expect.stringContaining('Too busy') });
  });

  test('a redirect is not followed, and a web page is not a reply', async () => {
    const elsewhere = await listen((_, response) => response.end('<html>Sign in</html>'));
    const { server, ask } = await connect(wire);
    server.script = [{ status: 307, headers: { location: elsewhere.origin } }];
    await expect(ask()).rejects.toThrow(/redirect.*baseUrl/);
    expect(elsewhere.seen).toEqual([]);
    await expect((await connect(wire, { baseUrl: elsewhere.origin })).ask()).rejects.toThrow(/web page/);
  });
});

test.each([
  ['auth', complaint('Bad key mock-key-123', 401), /mock answered 401: Bad key \*\*\*.*MOCK_KEY/],
  ['not_found', { status: 404, body: { detail: 'No such model' } }, /No such model.*"scripted"/],
  ['quota', complaint('You exceeded your current quota', 429), /Add credit/],
  ['quota', complaint('Rate limit reached on tokens per day (TPD). Please try again in 2s.', 429), /daily limit/],
  ['quota', complaint('Rate limit exceeded: free-models-per-day', 429), /daily limit/],
  [
    'quota',
    complaint('Request too large on tokens per min (TPM): Limit 30000, Requested 41,200.', 429),
    /Waiting cannot/,
  ],
  ['quota', complaint('You requested up to 65536 tokens, but can only afford 12.', 402), /Add credit/],
  ['overflow', complaint('Prompt too long'), /compact/],
  ['overflow', complaint('Prompt exceeds max length'), /compact/],
  ['rejected', complaint('Jinja Exception: Unexpected message role.', 500), /Jinja/],
  ['unavailable', busy(429, { 'retry-after': '7200' }), /in 7200 s/],
])('a lasting failure (%s) stops at once and explains', async (failure, reply, message) => {
  const { server, ask } = await connect('chat', { retries: 4 });
  server.always = reply;
  await expect(ask()).rejects.toMatchObject({ failure, message: expect.stringMatching(message) });
  expect(server.requests).toHaveLength(1);
});

test('the wait follows Retry-After, and can be cancelled', async () => {
  const { server, ask, of } = await connect('chat', { retries: 1 });
  server.always = busy(429, { 'retry-after': '500' });
  const stop = new AbortController();
  const asking = ask({ signal: stop.signal });
  await expect.poll(() => of('retry')).toMatchObject([{ delayMs: 500_000, of: 1 }]);
  stop.abort('stopped');
  await expect(asking).rejects.toBe('stopped');
  expect(server.requests).toHaveLength(1);
});

test('a paced request is held back', async () => {
  const { server, ask } = await connect('chat', { paceMs: 3_600_000 });
  await ask();
  await expect(ask({ signal: AbortSignal.timeout(100) })).rejects.toMatchObject({ name: 'TimeoutError' });
  expect(server.requests).toHaveLength(1);
});

test.each([
  "This model's maximum context length is 16384 tokens. However, you requested 20000 tokens.",
  'prompt is too long: 20000 tokens > 16384 maximum',
  'request (20000 tokens) exceeds the available context size (16384 tokens)',
  'Your request exceeded model token limit: 16384',
  'Range of input length should be [1, 16384]',
  'Input length 20000 exceeds the maximum allowed input length of 16384 tokens',
])('the window is remembered from "%s"', async (message) => {
  const { server, ask, restart } = await connect('chat', { host: HOSTED, contextWindow: 200_000 });
  server.script = [complaint(message)];
  await expect(ask()).rejects.toMatchObject({ failure: 'overflow' });
  expect(await restart().contextWindow()).toBe(16_384);
});

test('refused parameters are switched or dropped once, and that is remembered', async () => {
  const { server, ask, restart, sent, of } = await connect('chat', {
    host: HOSTED,
    models: { scripted: { maxOutput: 99 } },
  });
  server.script = [complaint("Unsupported parameter: 'max_tokens'"), complaint('Unknown: reasoning_effort')];
  await ask({ effort: 'high' });
  await ask({ effort: 'high', via: restart() });
  expect(server.requests).toHaveLength(4);
  expect(sent().body.max_completion_tokens).toBe(99);
  expect(sent().raw).not.toMatch(/max_tokens|reasoning_effort/);
  expect(of('notice')[0].text).toContain('"high"');
});

test('a change that did not help is not remembered', async () => {
  const { server, ask, sent } = await connect('chat');
  server.script = [complaint('Bad temperature'), complaint('Bad temperature')];
  await expect(ask({ temperature: 1 })).rejects.toThrow('Bad temperature');
  await ask({ temperature: 1 });
  expect(sent().body.temperature).toBe(1);
});

test('a stated output limit is adopted', async () => {
  const { server, ask, sent } = await connect('anthropic');
  server.script = [complaint('max_tokens: 32000 > 8192, which is the maximum allowed')];
  await ask();
  expect(sent().body.max_tokens).toBe(8192);
});

test.each([
  [complaint('Rate limit reached on tokens per min (TPM): Limit 30000, Used 29000, Requested 2000.', 429), /429/],
  [
    { status: 400, body: { error: { message: 'Failed to call a function.', code: 'tool_use_failed' } } },
    /call a function/,
  ],
  ...['MALFORMED_FUNCTION_CALL', 'network_error', 'insufficient_system_resource', 'error', 'brand_new'].map(
    (reason) => [{ sse: sse({ choices: [{ delta: {}, finish_reason: reason }] }, '[DONE]') }, new RegExp(reason)],
  ),
  [
    {
      sse: sse({
        choices: [
          { delta: { content: 'I will' }, finish_reason: 'stop', native_finish_reason: 'MALFORMED_FUNCTION_CALL' },
        ],
      }),
    },
    /MALFORMED/,
  ],
])('a temporary failure is retried, and named: %j', async (reply, reason) => {
  const { server, ask, of } = await connect('chat', { retries: 1 });
  server.script = [{ headers: { 'retry-after-ms': '1' }, ...reply }, 'Whole.'];
  expect(textOf(await ask())).toBe('Whole.');
  expect(of('retry')).toMatchObject([{ reason: expect.stringMatching(reason) }]);
});

test.each([
  ['eos_token', 'end'],
  ['brand_new', 'end'],
  ['MAX_TOKENS', 'length'],
  ['SAFETY', 'refusal'],
])('a reply with text that ends with "%s" stops as %s', async (reason, stop) => {
  const { server, ask } = await connect('chat');
  server.script = [{ sse: sse({ choices: [{ delta: { content: 'Hi' }, finish_reason: reason }] }) }];
  expect((await ask()).stop).toBe(stop);
});

test.each([
  ['chat', { choices: [{ delta: {}, finish_reason: 'model_context_window_exceeded' }] }],
  ['anthropic', { type: 'message_delta', delta: { stop_reason: 'model_context_window_exceeded' } }],
])('a reply that runs into the window is an overflow on the %s wire', async (wire, event) => {
  const { server, ask } = await connect(wire, { retries: 4 });
  server.script = [{ sse: sse(event) }];
  await expect(ask()).rejects.toMatchObject({ failure: 'overflow', midReply: true });
});

test.each([410, 404])(
  'a model that is gone (%i) is answered with the live list, the most alike first',
  async (status) => {
    const { server, ask } = await connect('chat', { id: 'acme/coder-2' });
    server.models = ['aardvark', 'acme/coder-3', 'acme/poet'];
    server.always = { status, body: { detail: 'This model has reached its end of life.' } };
    await expect(ask()).rejects.toThrow('mock offers acme/coder-3, acme/poet, aardvark. Choose with /model');
  },
);
