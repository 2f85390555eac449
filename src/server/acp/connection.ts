import { Writable } from 'node:stream';
import {
  type AgentApp,
  type AgentCapabilities,
  agent,
  type LoadSessionResponse,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk';
import manifest from '../../../package.json' with { type: 'json' };
import { webStream } from '../../platform/http/web-stream.ts';
import { messageOf, UsageError } from '../../protocol/errors.ts';
import type { CairnOptions } from '../../runtime/api/index.ts';
import type { EditorLink } from './link.ts';
import { authMethods } from './sign-in.ts';
import type { Thread } from './thread.ts';
import { Threads } from './threads.ts';

const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;

const CAPABILITIES: AgentCapabilities = {
  loadSession: true,
  promptCapabilities: { image: true, embeddedContext: true },
  mcpCapabilities: { http: true, sse: true },
  sessionCapabilities: { list: {}, close: {}, additionalDirectories: {} },
};

/** The SDK would put "Internal error" in place of the message, which is what an editor shows. */
async function explained<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof RequestError) throw error;
    throw new RequestError(error instanceof UsageError ? INVALID_PARAMS : INTERNAL_ERROR, messageOf(error));
  }
}

async function opened(thread: Thread): Promise<LoadSessionResponse> {
  const configOptions = await thread.openPickers();
  // An editor drops updates that come before the reply that names the session.
  setImmediate(() => void thread.announceCommands());
  return { modes: thread.modes, configOptions };
}

function handlers(threads: Threads): AgentApp {
  let forms = false;
  return agent({ name: 'cairn' })
    .onRequest('initialize', ({ params }) => {
      forms = Boolean(params.clientCapabilities?.elicitation?.form);
      const agentInfo = { name: 'cairn', title: 'Cairn', version: manifest.version };
      const methods = authMethods(Boolean(params.clientCapabilities?.auth?.terminal));
      return { protocolVersion: PROTOCOL_VERSION, agentInfo, agentCapabilities: CAPABILITIES, authMethods: methods };
    })
    .onRequest('authenticate', () => explained(() => threads.signIn()))
    .onRequest('session/new', ({ params, client }) =>
      explained(async () => {
        const thread = await threads.start(params, { client, forms });
        return { sessionId: thread.id, ...(await opened(thread)) };
      }),
    )
    .onRequest('session/load', ({ params, client }) =>
      explained(async () => opened(await threads.load(params, { client, forms }))),
    )
    .onRequest('session/list', ({ params }) => explained(() => threads.list(params)))
    .onRequest('session/close', ({ params }) => threads.close(params.sessionId))
    .onRequest('session/set_mode', ({ params: { sessionId, modeId } }) =>
      explained(async () => void (await threads.get(sessionId).pick('mode', modeId))),
    )
    .onRequest('session/set_config_option', ({ params: { sessionId, configId, value } }) =>
      explained(async () => ({ configOptions: await threads.get(sessionId).pick(configId, value) })),
    )
    .onRequest('session/prompt', ({ params }) =>
      explained(async () => {
        const thread = threads.get(params.sessionId);
        return { stopReason: await thread.prompt(params.prompt), usage: thread.usage };
      }),
    )
    .onNotification('session/cancel', ({ params }) => threads.cancel(params.sessionId));
}

export async function serveEditor({ input, output, stop }: EditorLink, options: CairnOptions): Promise<void> {
  const threads = new Threads({ ...options, defaults: { ...options.defaults, attended: true } });
  const connection = handlers(threads).connect(ndJsonStream(Writable.toWeb(output), webStream(input)));
  if (stop.aborted) connection.close();
  stop.addEventListener('abort', () => connection.close());
  await connection.closed;
  await threads.closeAll();
}
