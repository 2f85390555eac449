import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport, SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  ElicitRequestSchema,
  ErrorCode,
  ListRootsRequestSchema,
  LoggingMessageNotificationSchema,
  McpError,
  PromptListChangedNotificationSchema,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import manifest from '../../../../package.json' with { type: 'json' };
import { MAX_TIMER_MS } from '../../../platform/timing.ts';
import type { Environment } from '../../../protocol/environment.ts';
import { codeOf, messageOf } from '../../../protocol/errors.ts';
import type { ToolContext } from '../../../protocol/tool.ts';
import type { Offer } from '../offer.ts';
import type { Secrets } from '../secrets.ts';
import type { Spec } from '../spec.ts';
import { elicit } from './elicit.ts';
import { addressOf, fetchFor } from './http-fetch.ts';
import { fetchOffer, listAll } from './listing.ts';
import type { Log } from './log.ts';
import { notingChallenges, oauthProvider } from './oauth.ts';
import { StdioTransport } from './stdio-transport.ts';
import { TokenStore } from './token-store.ts';

/** How long closing waits to tell an HTTP server that its session is over. */
const FAREWELL_MS = 300;

export interface LinkOptions {
  name: string;
  /** The user's, without provider keys. */
  env: Environment;
  tokensFile: string;
  secrets: Secrets;
  log: Log;
  roots(): string[];
  onListChanged(): void;
  onLost(reason: string): void;
}

/** Who a request is for. */
export type Caller = Pick<ToolContext, 'signal'> & Partial<Pick<ToolContext, 'output' | 'ask'>>;

export type Query =
  | { method: 'tools/call'; params: { name: string; arguments: Record<string, unknown> } }
  | { method: 'prompts/get'; params: { name: string; arguments: Record<string, string> } }
  | { method: 'resources/read'; params: { uri: string } };

export interface Failure {
  /** `expired`: the server no longer knows the session, and did nothing. `request`: the connection still works. */
  kind: 'login' | 'expired' | 'timeout' | 'connection' | 'request';
  text: string;
}

function statusOf(error: unknown): number | undefined {
  return error instanceof StreamableHTTPError || error instanceof SseError ? error.code : undefined;
}

/** One connection to a server, from its start to its end. Only this file and those it imports load the SDK. */
export class Link {
  private readonly spec: Spec;
  private readonly around: LinkOptions;
  private readonly callers = new Set<Caller>();
  /** How many of the server's forms the user is filling in. That time is not the server's. */
  private forms = 0;
  private client: Client;
  private transport?: Transport;
  private closed = false;

  constructor(spec: Spec, around: LinkOptions) {
    this.spec = spec;
    this.around = around;
    this.client = this.newClient();
  }

  async open(): Promise<void> {
    const { spec, around } = this;
    if (spec.command && spec.type !== 'sse') await this.connect(new StdioTransport(spec, around.env, around.log));
    else await this.openRemote();
    this.client.onclose = () => this.lose();
    this.client.onerror = (error) => {
      if (this.closed) return;
      around.log.note(messageOf(error));
      // The stream would come back by itself, but to a new session that was never initialised.
      if (error instanceof SseError) this.lose();
    };
  }

  offer(): Promise<Offer> {
    return fetchOffer(this.client, this.spec.startTimeout);
  }

  async resources({ signal }: Caller): Promise<unknown[]> {
    const options = { timeout: this.spec.timeout, signal };
    const templates = listAll(this.client, 'resourceTemplates', options).catch(() => []);
    return [...(await listAll(this.client, 'resources', options)), ...(await templates)];
  }

  /** The result is unchecked, so that one odd block does not lose the rest. */
  async request(query: Query, caller: Caller): Promise<Record<string, unknown>> {
    caller.signal.throwIfAborted();
    // The SDK never lets go of a signal, and would cancel requests that ended long ago.
    const controller = new AbortController();
    const cancel = (): void => controller.abort('Interrupted by the user.');
    caller.signal.addEventListener('abort', cancel);
    this.callers.add(caller);
    const timer = setTimeout(() => (this.forms ? timer.refresh() : controller.abort('Timed out.')), this.spec.timeout);
    try {
      return await this.client.request(query, z.looseObject({}), {
        signal: controller.signal,
        timeout: MAX_TIMER_MS,
        onprogress: ({ progress, total, message = '' }) => {
          timer.refresh();
          const line = `${progress}${total ? `/${total}` : ''} ${this.around.secrets.mask(message)}`;
          caller.output?.(`${line.trimEnd()}\n`);
        },
      });
    } catch (error) {
      // The SDK reports every cancellation as a timeout.
      throw caller.signal.aborted ? new McpError(ErrorCode.InternalError, 'Interrupted by the user.') : error;
    } finally {
      clearTimeout(timer);
      this.callers.delete(caller);
      caller.signal.removeEventListener('abort', cancel);
    }
  }

  rootsChanged(): void {
    // A connection that is not open has nobody to tell.
    this.client.sendRootsListChanged().catch(() => {});
  }

  explain(error: unknown): Failure {
    const status = statusOf(error);
    const text = messageOf(error).replace(/^(MCP error -?\d+: |Streamable HTTP error: |SSE error: )+/, '');
    if (error instanceof UnauthorizedError || status === 401 || /\(HTTP 401\)|after trying upscoping/.test(text)) {
      if (!addressOf(this.spec).headers.authorization) return { kind: 'login', text: 'It needs a login.' };
      return { kind: 'connection', text: 'It refused the credentials (HTTP 401). Check its Authorization header.' };
    }
    if (error instanceof McpError) {
      if (error.code === ErrorCode.RequestTimeout) return { kind: 'timeout', text };
      if (error.code === ErrorCode.ConnectionClosed && !this.client.transport)
        return { kind: 'connection', text: this.whyLost() };
      return { kind: 'request', text };
    }
    if (status && status > 0) {
      const expired = this.transport?.sessionId && (status === 404 || (status === 400 && /session/i.test(text)));
      const body = text.replace(/^Error POSTing to endpoint: /, '').trim();
      const detail = body && !body.startsWith('<') ? `: ${body}` : '.';
      return { kind: expired ? 'expired' : 'request', text: `It answered HTTP ${status}${detail}` };
    }
    const code = this.spec.url && (codeOf(error) ?? /\bE[A-Z]{4,}\b/.exec(text)?.[0]);
    return { kind: 'connection', text: code ? `It cannot be reached (${code}). Check its address.` : text };
  }

  /** Never rejects. */
  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    const { transport } = this;
    if (transport instanceof StreamableHTTPClientTransport)
      await Promise.race([transport.terminateSession().catch(() => {}), delay(FAREWELL_MS)]);
    await transport?.close().catch(() => {});
  }

  private whyLost(): string {
    return (this.transport instanceof StdioTransport && this.transport.fault) || 'The connection was closed.';
  }

  private lose(): void {
    if (!this.closed) this.around.onLost(this.whyLost());
  }

  private async openRemote(): Promise<void> {
    const { spec, around } = this;
    const { url, headers } = addressOf(spec);
    around.secrets.add('authorization', headers.authorization ?? '');
    const store = new TokenStore(around.tokensFile, spec.url ?? '');
    // Given a provider, the SDK answers a 401 by registering Cairn with the server, which nobody has asked for yet.
    const signedIn = !headers.authorization && (store.read().tokens || spec.oauth?.grant === 'client_credentials');
    const options = {
      fetch: notingChallenges(fetchFor(spec, around.env), store),
      authProvider: signedIn ? await oauthProvider(spec, store, around.secrets) : undefined,
    };
    if (spec.type === 'sse') return this.connect(new SSEClientTransport(url, options));
    try {
      await this.connect(new StreamableHTTPClientTransport(url, options));
    } catch (error) {
      if (spec.type || ![400, 404, 405].includes(statusOf(error) ?? 0)) throw error;
      this.client = this.newClient();
      await this.connect(new SSEClientTransport(url, options));
    }
  }

  private async connect(transport: Transport): Promise<void> {
    if (this.closed) throw new Error('The connection was closed.');
    this.transport = transport;
    await this.client.connect(transport, { timeout: 2 * this.spec.startTimeout });
  }

  private newClient(): Client {
    const { around, callers } = this;
    const capabilities = { roots: { listChanged: true }, elicitation: { form: { applyDefaults: true } } };
    const client = new Client({ name: 'cairn', version: manifest.version }, { capabilities });
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: around.roots().map((folder) => ({ uri: pathToFileURL(folder).href, name: path.basename(folder) })),
    }));
    client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
      // The protocol does not say which call a question is about, and it must not reach another conversation.
      const [caller, ...others] = callers;
      if (params.mode === 'url' || !caller?.ask || others.some(({ signal }) => signal !== caller.signal))
        return { action: 'decline' };
      this.forms++;
      return elicit(around.name, params, caller.ask).finally(() => this.forms--);
    });
    client.setNotificationHandler(ToolListChangedNotificationSchema, around.onListChanged);
    client.setNotificationHandler(PromptListChangedNotificationSchema, around.onListChanged);
    client.setNotificationHandler(LoggingMessageNotificationSchema, ({ params: { level, data } }) =>
      around.log.note(`${level}: ${typeof data === 'string' ? data : JSON.stringify(data)}`),
    );
    return client;
  }
}
