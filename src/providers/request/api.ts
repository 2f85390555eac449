import type { Readable } from 'node:stream';
import { maskKeys } from '../../config/secrets.ts';
import { type HttpOptions, type HttpResponse, request } from '../../platform/http/request.ts';
import { parseJson } from '../../protocol/json.ts';
import { type Endpoint, usingKey } from '../endpoint.ts';
import { connectionFault, Fault, httpFault } from '../failures/fault.ts';

const MAX_ERROR_BYTES = 65_536;
const MAX_JSON_BYTES = 20_000_000;

/** The start of a body, as text. The rest is never read. */
async function readText(body: Readable, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= maxBytes) break;
  }
  return Buffer.concat(chunks).toString();
}

/**
 * The only way to a provider. It follows no redirect, so a key cannot reach another host.
 * It is the one place where keys are kept out of what is sent. Resolves to a success, and otherwise throws a `Fault`.
 */
export async function callApi(
  { env, secrets, settings }: Endpoint,
  url: URL | string,
  options: Omit<HttpOptions, 'env'>,
): Promise<HttpResponse> {
  // A key that the user has put in the `body` setting is meant for this provider.
  const meant = JSON.stringify(settings.body ?? {});
  const body =
    options.body &&
    maskKeys(
      options.body,
      secrets().filter((key) => !meant.includes(key)),
    );
  const response = await request(url, { ...options, env, body, repeatable: true }).catch((error: unknown) => {
    throw connectionFault(error, 'unreachable');
  });
  if (response.status < 300) return response;
  throw httpFault(response.status, response.headers, await readText(response.body, MAX_ERROR_BYTES).catch(() => ''));
}

/** Gives `use` the endpoint with its key. A key from a command is fetched afresh, once, when it is refused. */
export async function withKey<Result>(
  endpoint: Endpoint,
  signal: AbortSignal,
  use: (keyed: Endpoint) => Promise<Result>,
): Promise<Result> {
  const { keyCommand } = endpoint;
  if (!keyCommand) return use(endpoint);
  const key = await keyCommand.key(signal);
  try {
    return await use(usingKey(endpoint, key));
  } catch (error) {
    if (!(error instanceof Fault) || error.facts.status !== 401) throw error;
    keyCommand.discard(key);
    return use(usingKey(endpoint, await keyCommand.key(signal)));
  }
}

/** A GET, or a POST of `body`. Undefined when the answer is not JSON. */
export function callJson(endpoint: Endpoint, url: URL, signal: AbortSignal, body?: object): Promise<unknown> {
  return withKey(endpoint, signal, async ({ headers }) => {
    const posting = body && {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    };
    const response = await callApi(endpoint, url, { signal, headers, ...posting });
    const text = await readText(response.body, MAX_JSON_BYTES).catch((error: unknown) => {
      throw connectionFault(error, 'dropped');
    });
    return parseJson(text);
  });
}
