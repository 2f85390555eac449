import OpenAI from 'openai';
import { onTestFinished } from 'vitest';
import { startServer } from '../../src/index.ts';
import { project } from '../support/project.ts';

export const TOKEN = 'server-token';
export const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==';

/** The server in this process, with OpenAI's own client. `ends` has the reason of each turn that has ended. */
export async function serve({ p, maxSessions = 8, defaults = {}, ...setUp } = {}) {
  p ??= await project(setUp);
  const cairn = p.open(defaults);
  const ends = [];
  const onEvent = (event) => event.type === 'done' && ends.push(event.reason);
  const server = await startServer(cairn, { host: '127.0.0.1', port: 0, token: TOKEN, maxSessions, defaults, onEvent });
  onTestFinished(() => server.close());
  const client = new OpenAI({ baseURL: server.url, apiKey: TOKEN, maxRetries: 0 });
  return { p, cairn, server, client, ends, sessions: () => cairn.sessions.list({}) };
}

export const chat = (content = 'hi', more = {}) => ({ model: 'coder', messages: [{ role: 'user', content }], ...more });

export async function collect(stream) {
  const items = [];
  for await (const item of await stream) items.push(item);
  return items;
}
