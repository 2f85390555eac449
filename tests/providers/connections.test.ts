import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { request } from '../../src/platform/http/request.ts';
import { textOf, WIRES } from '../../src/protocol/messages.ts';
import { sse } from '../support/model/streams.ts';
import { bash } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { tempDir } from '../support/temp.ts';
import { complaint, connect, listen } from './connect.ts';

/** A server that drops a connection when it is used a second time. */
function oneRequestEach() {
  const used = new WeakSet();
  return listen(({ socket }, response) => {
    if (used.has(socket)) return socket.destroy();
    used.add(socket);
    response.end(sse({ choices: [{ delta: { content: 'Hi.' }, finish_reason: 'stop' }] }, '[DONE]'));
  });
}

test('a kept connection that the server has given up is replaced, with no retry', async () => {
  const { origin, seen } = await oneRequestEach();
  const { ask, of } = await connect('chat', { baseUrl: origin });
  expect([textOf(await ask()), textOf(await ask()), of('retry')]).toEqual(['Hi.', 'Hi.', []]);
  expect(seen.filter(({ method }) => method === 'POST').length).toBeGreaterThan(2);
});

test('a POST that may have had effects is not sent twice', async () => {
  const { origin } = await oneRequestEach();
  await (await request(origin, { env: {} })).body.toArray();
  await expect(request(origin, { env: {}, method: 'POST', body: '{}' })).rejects.toMatchObject({ code: 'ECONNRESET' });
});

test('an untrusted certificate gets an error that says how to trust it', async () => {
  const cwd = tempDir();
  const flags =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert -subj /CN=shop';
  execFileSync('openssl', flags.split(' '), { cwd, stdio: 'ignore' });
  const server = https.createServer({ key: fs.readFileSync(`${cwd}/key`), cert: fs.readFileSync(`${cwd}/cert`) });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { ask, of } = await connect('chat', { baseUrl: `https://127.0.0.1:${server.address().port}`, retries: 4 });
  await expect(ask()).rejects.toThrow(/self-signed.*NODE_EXTRA_CA_CERTS/);
  expect(of('retry')).toEqual([]);
});

describe.each(WIRES)('on the %s wire', (wire) => {
  test.each(['MOCK_KEY', undefined])(
    "with the key in %s, nothing from an SDK's own variables is sent",
    async (apiKeyEnv) => {
      for (const name of ['API_KEY', 'ADMIN_KEY', 'AUTH_TOKEN', 'ORG_ID', 'PROJECT_ID', 'BASE_URL', 'PROFILE'])
        for (const vendor of ['OPENAI', 'ANTHROPIC']) vi.stubEnv(`${vendor}_${name}`, 'leaked');
      for (const vendor of ['OPENAI', 'ANTHROPIC'])
        vi.stubEnv(`${vendor}_CUSTOM_HEADERS`, 'X-Team: leaked\nAuthorization: leaked\nX-Api-Key: leaked');
      onTestFinished(() => vi.unstubAllEnvs());
      const { ask, sent } = await connect(wire, { apiKeyEnv });
      await ask();
      const { authorization, 'x-api-key': key } = sent().headers;
      expect(JSON.stringify(sent().headers)).not.toMatch(/leaked|stainless/);
      expect((authorization ?? key)?.replace('Bearer ', '')).toBe(apiKeyEnv && 'mock-key-123');
    },
  );

  test('a key that no header can carry is not quoted', async () => {
    const { ask, server } = await connect(wire, { env: { MOCK_KEY: 'first-half\nsecond-half' }, retries: 4 });
    const { message } = await ask().catch((error) => error);
    expect([/line break/.test(message), message.includes('half'), server.requests]).toEqual([true, false, []]);
  });
});

describe('apiKeyCommand', () => {
  const counting = 'echo x >> "$HOME/runs"; echo "short-lived-key-$(grep -c x "$HOME/runs")"';

  test('runs when first needed and again after a 401, and its keys are masked', async () => {
    const p = await project({ provider: { apiKeyEnv: undefined, apiKeyCommand: counting } });
    const session = p.open({ mode: 'auto' }).start();
    await session.choice.model.contextWindow();
    expect(p.has(`${p.home}/runs`)).toBe(false);
    const turn = await p.talk(session, [complaint('Expired', 401), bash('echo short-lived-key-$((1 + 1))'), 'Done.']);
    expect(p.model.requests.map(({ headers }) => headers.authorization.at(-1))).toEqual(['1', '2', '2']);
    expect([turn.done.reason, turn.results[0].text.includes('short-lived-key-2')]).toEqual(['finished', false]);
  });

  test('a key that is refused twice ends the turn, and names the setting', async () => {
    const { server, ask } = await connect('anthropic', { apiKeyCommand: 'echo stale-key-123' });
    server.always = complaint('Bad key stale-key-123', 401);
    await expect(ask()).rejects.toThrow(/Bad key \*\*\*.*providers.mock.apiKeyCommand/);
    expect(server.requests).toHaveLength(2);
  });

  test.each([
    ['echo secret-key; exit 3', 'failed with status 3'],
    ['true', 'printed nothing'],
    ['echo secret-key; echo user: me', 'printed more than the key'],
  ])('`%s` is an error that does not show its output', async (apiKeyCommand, said) => {
    const { server, ask } = await connect('chat', { apiKeyCommand, retries: 4 });
    const { message } = await ask().catch((error) => error);
    expect([message.includes(said), message.includes('secret-key'), server.requests]).toEqual([true, false, []]);
  });
});
