import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { auth } from '@modelcontextprotocol/sdk/client/auth.js';
import { loadExeca } from '../../../platform/process/run-program.ts';
import type { Environment } from '../../../protocol/environment.ts';
import { CairnError } from '../../../protocol/errors.ts';
import type { Spec } from '../spec.ts';
import { addressOf, fetchFor } from './http-fetch.ts';
import type { LinkOptions } from './link.ts';
import { oauthProvider } from './oauth.ts';
import { type Saved, TokenStore } from './token-store.ts';

const LOGIN_TIMEOUT_MS = 5 * 60_000;

async function openBrowser(url: string, env: Environment): Promise<void> {
  const program = env.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  const execa = await loadExeca();
  // The address has been shown, so having no browser is no failure.
  execa(program, [url], { env, stdio: 'ignore', detached: true }).unref();
}

async function listen(server: Server, port: number): Promise<string> {
  await once(server.listen(port, '127.0.0.1'), 'listening').catch(() => {
    throw new CairnError(`Port ${port} is in use. Free it, or change "oauth.callbackPort".`);
  });
  const address = server.address();
  return `http://127.0.0.1:${typeof address === 'object' ? address?.port : port}/callback`;
}

/** The query of the first visit that carries `state`. Any other visit is turned away. */
function callback(server: Server, state: string): Promise<URLSearchParams> {
  return new Promise((resolve) => {
    server.on('request', ({ url = '' }, response) => {
      const query = new URLSearchParams(url.slice(url.indexOf('?') + 1));
      const expected = query.get('state') === state;
      response.writeHead(expected ? 200 : 400, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' });
      if (expected) response.end('You can close this tab and go back to Cairn.\n', () => resolve(query));
      else response.end('This is not the login that Cairn is waiting for.\n');
    });
  });
}

async function codeFrom(visited: Promise<URLSearchParams>, signal: AbortSignal): Promise<string> {
  const limit = AbortSignal.timeout(LOGIN_TIMEOUT_MS);
  signal.throwIfAborted();
  const query = await Promise.race([visited, once(signal, 'abort'), once(limit, 'abort')]);
  if (!(query instanceof URLSearchParams))
    throw new CairnError(signal.aborted ? 'It was interrupted.' : 'Nobody signed in within five minutes.');
  const code = query.get('code');
  if (code) return code;
  throw new CairnError(`It was refused: ${query.get('error_description') ?? query.get('error') ?? 'no reason given'}.`);
}

/** Signs in through the browser. An earlier login stays until this one has succeeded. */
export async function login(
  spec: Spec,
  { env, tokensFile, secrets }: Pick<LinkOptions, 'env' | 'tokensFile' | 'secrets'>,
  show: (url: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const store = new TokenStore(tokensFile, spec.url ?? '');
  const { challenge } = store.read();
  const fresh: Saved = {};
  const draft = { read: (): Saved => fresh, update: (change: Saved): void => void Object.assign(fresh, change) };
  const server = createServer();
  const state = randomUUID();
  const visited = callback(server, state);
  const open = (url: URL): void => {
    if (!/^https?:$/.test(url.protocol)) throw new CairnError('Its login page is not a web address.');
    show(url.href);
    openBrowser(url.href, env).catch(() => {});
  };
  try {
    const redirectUrl = await listen(server, spec.oauth?.callbackPort ?? 0);
    const provider = await oauthProvider(spec, draft, secrets, { redirectUrl, state, open });
    const serverUrl = addressOf(spec).url;
    // The query may hold a key, and would be repeated in the login page's address.
    serverUrl.search = '';
    const options = {
      serverUrl,
      fetchFn: fetchFor(spec, env),
      scope: spec.oauth?.scope ?? challenge?.scope,
      resourceMetadataUrl: challenge?.metadataUrl ? new URL(challenge.metadataUrl) : undefined,
    };
    if ((await auth(provider, options)) === 'REDIRECT')
      await auth(provider, { ...options, authorizationCode: await codeFrom(visited, signal) });
    store.update(fresh);
  } finally {
    server.close().closeAllConnections();
  }
}
