import { createHash } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** An HTTP MCP server that is its own OAuth server. It takes `state.token` alone, and knows only `state.session`. */
export async function guarded() {
  const state = { token: 'none yet', session: 'first', issued: 0, deny: false, challenge: '', requests: [] };
  const server = http.createServer(async (request, response) => {
    const url = new URL(request.url, origin);
    const body = await text(request);
    state.requests.push({ path: url.pathname, query: url.search, headers: request.headers, body });
    const [status, json, headers] = routes[url.pathname]?.({ url, body, request }) ?? [404];
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(json));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;

  const results = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'guarded', version: '1' },
    }),
    'tools/list': () => ({ tools: [{ name: 'whoami', inputSchema: { type: 'object' } }] }),
    'tools/call': () => ({ content: [{ type: 'text', text: `you hold ${state.token}` }] }),
  };
  const routes = {
    '/.well-known/oauth-authorization-server': () => [
      200,
      {
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
      },
    ],
    '/register': ({ body }) => [201, { ...JSON.parse(body), client_id: 'registered' }],
    '/authorize'({ url: { searchParams: query } }) {
      state.challenge = query.get('code_challenge');
      const answer = state.deny ? 'error=access_denied' : 'code=granted';
      return [302, {}, { location: `${query.get('redirect_uri')}?${answer}&state=${query.get('state')}` }];
    },
    '/token'({ body }) {
      const form = new URLSearchParams(body);
      const proof = createHash('sha256')
        .update(form.get('code_verifier') ?? '')
        .digest('base64url');
      if (proof !== state.challenge && form.get('refresh_token') !== `refresh-${state.issued}`)
        return [400, { error: 'invalid_grant' }];
      state.token = `access-token-${++state.issued}`;
      return [200, { access_token: state.token, token_type: 'Bearer', refresh_token: `refresh-${state.issued}` }];
    },
    '/echo': ({ url, request: { headers } }) => [500, { url: url.href, headers }],
    '/mcp'({ body, request: { method: verb, headers } }) {
      if (headers.authorization !== `Bearer ${state.token}`) return [401, {}, { 'www-authenticate': 'Bearer' }];
      if (verb !== 'POST') return [405];
      const { id, method, params } = JSON.parse(body);
      if (method !== 'initialize' && headers['mcp-session-id'] !== state.session) return [404];
      if (id === undefined) return [202];
      return [200, { jsonrpc: '2.0', id, result: results[method](params) }, { 'mcp-session-id': state.session }];
    },
  };
  return Object.assign(state, { origin, url: `${origin}/mcp` });
}
