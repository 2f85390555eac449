import { once } from 'node:events';
import http from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { inspect } from './faults.ts';
import { sse, streams } from './streams.ts';

const WIRE_BY_PATH = { completions: 'chat', responses: 'responses', messages: 'anthropic' };

function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}

function sendStream(response, reply, [opening, rest]) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (reply.sse !== undefined) return response.end(reply.sse);
  if (reply.drop) return response.write(sse(...opening), () => response.socket?.end());
  if (!reply.hang) return response.end(sse(...opening, ...rest));
  response.write(sse(...opening));
  const beat = setInterval(() => response.write(': still here\n\n'), 50);
  response.on('close', () => clearInterval(beat));
}

/**
 * A scripted model on loopback, for all three wires. Each request takes the next reply of `script`
 * (or `always`), and "Done." once there is none. A reply is one of:
 *
 * - a string;
 * - `{text?, reasoning?, calls?: [[name, args, id?]], usage?: {input?, output?, cached?, cost?}, hang?, drop?}`,
 *   where `args` as a string is sent as it is, and `hang` and `drop` strike after the text;
 * - `{status, body?, headers?}`, or `{sse}` for a raw stream;
 * - a function of the request, possibly async, that returns one of these.
 *
 * `models` are ids or whole entries of its list, and `routes` gives the JSON for any other path.
 */
export async function serveModel() {
  let callCount = 0;
  const model = {
    origin: '',
    script: [],
    always: undefined,
    models: ['scripted'],
    routes: {},
    requests: [],
    faults: [],
    close,
  };

  async function nextReply(request) {
    const next = model.always ?? model.script.shift() ?? 'Done.';
    const reply = typeof next === 'function' ? await next(request) : next;
    return typeof reply === 'string' ? { text: reply } : reply;
  }

  function complete({ text = '', reasoning = '', calls = [], usage }, { body, raw }) {
    return {
      model: body.model,
      text,
      reasoning,
      calls: calls.map(([name, args, id = `call_${++callCount}`]) => {
        return { id, name, json: typeof args === 'string' ? args : JSON.stringify(args) };
      }),
      usage: { input: Math.ceil(raw.length / 4), output: 10, cached: 0, ...usage },
    };
  }

  async function handle(incoming, response) {
    const raw = await readText(incoming).catch(() => undefined);
    if (raw === undefined) return;
    const { pathname } = new URL(incoming.url, model.origin);
    const endpoint = pathname.split('/').at(-1);
    const route = model.routes[pathname];
    if (route) return sendJson(response, 200, typeof route === 'function' ? route(raw) : route);
    if (endpoint === 'models' && !pathname.startsWith('/absent'))
      return sendJson(response, 200, { data: model.models.map((id) => (typeof id === 'string' ? { id } : id)) });
    const wire = WIRE_BY_PATH[endpoint];
    if (!wire) return sendJson(response, 404, { error: { message: `No route ${incoming.url}` } });

    const body = JSON.parse(raw);
    const { fault, tools, results } = inspect(wire, body);
    const request = { wire, url: incoming.url, body, raw, headers: incoming.headers, tools, results };
    model.requests.push(request);
    if (fault) {
      model.faults.push(fault);
      return sendJson(response, 400, { error: { type: 'invalid_request_error', message: fault } });
    }
    const reply = await nextReply(request);
    if (response.destroyed) return;
    if (!reply.status) return sendStream(response, reply, streams[wire](complete(reply, request)));
    const error = { message: http.STATUS_CODES[reply.status] ?? 'Overloaded' };
    sendJson(response, reply.status, reply.body ?? { error }, reply.headers);
  }

  const server = http.createServer((incoming, response) =>
    handle(incoming, response).catch((error) => {
      model.faults.push(`the scripted model failed: ${error.stack}`);
      sendJson(response, 400, { error: { message: error.message } });
    }),
  );

  function close() {
    server.close();
    server.closeAllConnections();
  }

  await once(server.listen(0, '127.0.0.1'), 'listening');
  model.origin = `http://127.0.0.1:${server.address().port}`;
  return model;
}
