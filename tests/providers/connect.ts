import { once } from 'node:events';
import http from 'node:http';
import { onTestFinished } from 'vitest';
import { userMessage } from '../../src/protocol/messages.ts';
import { Providers } from '../../src/providers/registry.ts';
import { startModel } from '../support/model-server.ts';

export const never = new AbortController().signal;
export const image = { type: 'image', mediaType: 'image/png', data: 'aGVsbG8=' };
export const complaint = (message, status = 400) => ({ status, body: { error: { message } } });
export const HOSTED = 'api.hosted.invalid';
export const providersWith = (env = {}, settings = {}, keys = {}) =>
  new Providers({ env, settings, keys, learned: new Map() });

/**
 * A model on the scripted server. `restart` gives the same model as a later run would see it.
 * With a `host`, the server is reached as that host's proxy, so that it does not count as a local one.
 */
export async function connect(wire, { name = 'mock', id = 'scripted', host, env = {}, ...more } = {}) {
  const server = await startModel();
  const provider = {
    wire,
    baseUrl: `${host ? `http://${host}` : server.origin}/v1`,
    apiKeyEnv: 'MOCK_KEY',
    retries: 0,
    ...more,
  };
  const settings = { providers: { [name]: provider } };
  const sources = {
    settings,
    env: { MOCK_KEY: 'mock-key-123', HTTP_PROXY: server.origin, ...env },
    keys: {},
    learned: new Map(),
  };
  const restart = () => new Providers(sources).model(`${name}/${id}`);
  const model = restart();
  const events = [];
  const ask = ({ signal = never, via = model, ...request } = {}) =>
    via.stream({ system: 'Be brief.', tools: [], history: [userMessage('hi')], ...request }, signal, (event) => {
      events.push(event);
    });
  const of = (type) => events.filter((event) => event.type === type);
  return { server, model, restart, ask, of, providers: new Providers(sources), sent: () => server.requests.at(-1) };
}

/** A plain loopback server that records its requests. */
export async function listen(handler) {
  const seen = [];
  const server = http.createServer((request, response) => {
    seen.push(request);
    handler(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, seen, origin: `http://127.0.0.1:${server.address().port}` };
}
