import { once } from 'node:events';
import http from 'node:http';
import { isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { CairnError, codeOf, messageOf } from '../../protocol/errors.ts';
import type { Cairn } from '../../runtime/api/index.ts';
import type { Server, ServerOptions } from './options.ts';
import { routes } from './routes.ts';
import { Runs } from './runs.ts';

/** How long clients get to read the end of their streams when the server stops. */
const FAREWELL_MS = 2000;

function listenFailure(error: unknown, { host, port }: ServerOptions): CairnError {
  const code = codeOf(error);
  if (code === 'EADDRINUSE')
    return new CairnError(`Port ${port} on ${host} is in use. Choose another with --port; --port 0 picks a free one.`);
  if (code === 'EACCES')
    return new CairnError(`You may not listen on port ${port}. Choose one above 1023 with --port.`);
  return new CairnError(
    `Cannot listen on ${host} (${code ?? messageOf(error)}). Give --host an address of this machine.`,
  );
}

/** Serves the app's agent over OpenAI's API. Resolves once it is listening. */
export async function startServer(cairn: Cairn, options: ServerOptions): Promise<Server> {
  const runs = new Runs(cairn, options);
  // The providers' SDKs share this process, so the global Request and Response must stay Node's own.
  const listener = getRequestListener(routes(cairn, runs, options.token).fetch, { overrideGlobalObjects: false });
  const server = http.createServer(async (incoming, outgoing) => {
    await listener(incoming, outgoing);
    if (!server.listening) incoming.socket.end();
  });
  await once(server.listen(options.port, options.host), 'listening').catch((error: unknown) => {
    throw listenFailure(error, options);
  });
  const bound = server.address();
  const { address, port } = typeof bound === 'object' && bound ? bound : { address: options.host, port: options.port };
  return {
    url: `http://${isIPv6(address) ? `[${address}]` : address}:${port}/v1`,
    loopback: /^(127\.|::1$|::ffff:127\.)/.test(address),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      await runs.close();
      const timer = setTimeout(() => server.closeAllConnections(), FAREWELL_MS);
      await closed;
      clearTimeout(timer);
    },
  };
}
