import type { Agent, IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import type { Environment } from '../../protocol/environment.ts';
import { CairnError, codeOf } from '../../protocol/errors.ts';
import { proxyFor } from './proxy.ts';
import { webStream } from './web-stream.ts';

export interface HttpOptions {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  /** Where the proxy variables are read from. */
  env: Environment;
  /** Whether it is safe to send twice, as a GET is. */
  repeatable?: boolean;
}

export interface HttpResponse {
  status: number;
  headers: IncomingHttpHeaders;
  /** Decompressed. Read it to its end or destroy it, or the connection stays open. */
  body: Readable;
}

/** Node's 250 ms for each of a host's addresses is too little for a distant server or a slow network. */
const CONNECT_ATTEMPT_MS = 2500;
const BODILESS = [204, 205, 304];
export const UNTRUSTED_CERTIFICATE = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)|CERT_UNTRUSTED/;
const TRUST_REMEDY = "To trust a private certificate, set NODE_EXTRA_CA_CERTS to its authority's PEM file";

const agents = new Map<string, Agent>();

/** Not imported: an import reads every export, and newer Nodes load undici for the `WebSocket` of `node:http`. */
function clientFor(secure: boolean): typeof import('node:http') | typeof import('node:https') {
  return secure ? process.getBuiltinModule('node:https') : process.getBuiltinModule('node:http');
}

async function createAgent(secure: boolean, proxy: string | undefined): Promise<Agent> {
  // While a reader pauses, bytes wait in the kernel instead of waking this process for each packet.
  const options = { keepAlive: true, highWaterMark: 1, autoSelectFamilyAttemptTimeout: CONNECT_ATTEMPT_MS };
  if (!proxy) return new (clientFor(secure).Agent)(options);
  if (!/^https?:/i.test(proxy) || !URL.canParse(proxy))
    throw new CairnError(
      'The proxy is not an http:// or https:// address. Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY.',
    );
  if (secure) return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options);
  return new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options);
}

async function agentFor(secure: boolean, proxy: string | undefined): Promise<Agent> {
  const key = `${secure} ${proxy}`;
  const agent = agents.get(key) ?? (await createAgent(secure, proxy));
  agents.set(key, agent);
  return agent;
}

async function decompressed(response: IncomingMessage): Promise<Readable> {
  const encoding = response.headers['content-encoding']?.trim().toLowerCase() ?? '';
  if (!['gzip', 'x-gzip', 'deflate', 'br'].includes(encoding)) return response;
  const zlib = await import('node:zlib');
  // The pipeline passes a failure on to the stream that it returns, where the reader meets it.
  return pipeline(response, encoding === 'br' ? zlib.createBrotliDecompress() : zlib.createUnzip(), () => {});
}

function send(url: URL, agent: Agent, options: HttpOptions): Promise<IncomingMessage> {
  const { method = 'GET', body, signal, repeatable = method === 'GET' } = options;
  const headers = { 'user-agent': 'cairn', 'accept-encoding': 'gzip, deflate, br', ...options.headers };
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    let answered = false;
    const outgoing = clientFor(url.protocol === 'https:').request(url, { method, headers, agent, signal });
    // A request that is still waiting for a proxy's tunnel reports nothing when it is aborted.
    const abort = (): void => reject(signal?.reason);
    signal?.addEventListener('abort', abort);
    outgoing.on('close', () => signal?.removeEventListener('abort', abort));
    outgoing.on('response', (response) => {
      answered = true;
      resolve(response);
    });
    outgoing.on('error', (error) => {
      const code = codeOf(error) ?? '';
      if (UNTRUSTED_CERTIFICATE.test(code)) error.message = `${error.message.split(';')[0]}. ${TRUST_REMEDY}`;
      // A server may close an idle connection just as it is used again; llama.cpp does after every stream.
      const stale = outgoing.reusedSocket && !answered && ['ECONNRESET', 'EPIPE'].includes(code);
      if (stale && repeatable && !signal?.aborted) resolve(send(url, agent, options));
      else reject(error);
    });
    outgoing.end(body);
  });
}

/**
 * One HTTP request. Node's own `fetch` takes 30 MB more, and ignores the proxy variables.
 * It follows no redirect and has no time limit: `signal` ends it, and its body too.
 */
export async function request(address: string | URL, options: HttpOptions): Promise<HttpResponse> {
  const url = new URL(address);
  const response = await send(url, await agentFor(url.protocol === 'https:', proxyFor(url, options.env)), options);
  return { status: response.statusCode ?? 0, headers: response.headers, body: await decompressed(response) };
}

/** The answer as an SDK's `fetch` option has to give it. `chunks` stands in for the body, for one that is watched. */
export function toResponse(
  { status, headers, body }: HttpResponse,
  chunks: AsyncIterable<Uint8Array> = body,
): Response {
  const fields = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
  if (!BODILESS.includes(status)) return new Response(webStream(body, chunks), { status, headers: fields });
  body.resume();
  return new Response(null, { status, headers: fields });
}
