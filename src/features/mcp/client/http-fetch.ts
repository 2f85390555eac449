import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { request, toResponse } from '../../../platform/http/request.ts';
import type { Environment } from '../../../protocol/environment.ts';
import { decoded } from '../secrets.ts';
import type { Spec } from '../spec.ts';

/** A server's address, and its headers with any credentials of the address moved into them. */
export function addressOf({ url = '', headers }: Spec): { url: URL; headers: Record<string, string> } {
  const address = new URL(url);
  if (!address.username && !address.password) return { url: address, headers };
  const login = Buffer.from(`${decoded(address.username)}:${decoded(address.password)}`).toString('base64');
  address.username = '';
  address.password = '';
  return { url: address, headers: { authorization: `Basic ${login}`, ...headers } };
}

/**
 * Node's own `fetch` ignores the proxy variables and drops a stream that is quiet for five minutes.
 * The entry's headers go to the server's origin alone, and so never to a separate sign-in service.
 */
export function fetchFor(spec: Spec, env: Environment): FetchLike {
  const own = addressOf(spec);
  return async (address, init = {}) => {
    const response = await request(address, {
      env,
      method: init.method,
      signal: init.signal ?? AbortSignal.timeout(spec.startTimeout),
      body: init.body ? String(init.body) : undefined,
      headers: {
        ...(new URL(address).origin === own.url.origin ? own.headers : {}),
        ...Object.fromEntries(new Headers(init.headers)),
      },
    });
    return toResponse(response);
  };
}
