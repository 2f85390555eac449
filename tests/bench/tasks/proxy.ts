import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { z } from 'zod';

export interface Limits {
  /** Requests in one run. */
  steps: number;
  /** Tokens in one reply. */
  replyTokens: number;
  /** Tokens in all the replies of one run. */
  outputTokens: number;
  temperature: number;
}

export interface Step {
  request: Record<string, unknown>;
  status: number;
  /** The text and calls as they streamed, or the server's error. */
  reply: string;
  input: number;
  output: number;
}

export interface Proxy {
  baseUrl: string;
  steps: Step[];
  /** Aborts when the agent asks for more than the limits allow, with the reason `steps` or `tokens`. */
  limit: AbortSignal;
  close(): void;
}

const callSchema = z.object({ function: z.object({ name: z.string().nullish(), arguments: z.string().nullish() }) });
const deltaSchema = z.object({ content: z.string().nullish(), tool_calls: z.array(callSchema).nullish() });
const chunkSchema = z.object({
  choices: z.array(z.object({ delta: deltaSchema })).default([]),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish(),
  error: z.unknown().optional(),
});

export const total = (steps: Step[], field: 'input' | 'output'): number =>
  steps.reduce((sum, step) => sum + step[field], 0);

function readStream(stream: string): Pick<Step, 'reply' | 'input' | 'output'> {
  const read = { reply: '', input: 0, output: 0 };
  for (const [, data = ''] of stream.matchAll(/^data: ?(\{.*\})\r?$/gm)) {
    const { choices, usage, error } = chunkSchema.parse(JSON.parse(data));
    if (usage) Object.assign(read, { input: usage.prompt_tokens, output: usage.completion_tokens });
    if (error) read.reply += `\n[error] ${JSON.stringify(error)}`;
    for (const { delta } of choices) {
      read.reply += delta.content ?? '';
      for (const { function: call } of delta.tool_calls ?? [])
        read.reply += (call.name ? `\n[call ${call.name}] ` : '') + (call.arguments ?? '');
    }
  }
  return read;
}

/** Resolves to the answer's body, once it has all been passed on. The global `fetch` gives up on a slow prompt. */
async function forward(url: URL, method: string, body: string, response: http.ServerResponse): Promise<string> {
  // Each on a new connection, since llama.cpp closes one after a stream without saying so.
  const request = http.request(url, { method, agent: false, headers: { 'content-type': 'application/json' } });
  response.on('close', () => request.destroy());
  const [answer] = (await once(request.end(body), 'response')) as [http.IncomingMessage];
  response.writeHead(answer.statusCode ?? 502, { 'content-type': answer.headers['content-type'] ?? 'text/plain' });
  let all = '';
  for await (const piece of answer.setEncoding('utf8')) {
    all += piece;
    response.write(piece);
  }
  return all;
}

/** Stands between one run and the server, so that every agent is limited and counted by the same code. */
export async function startProxy(serverUrl: string, limits: Limits): Promise<Proxy> {
  const steps: Step[] = [];
  const limit = new AbortController();

  async function handle(incoming: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const url = new URL(serverUrl);
    [url.pathname = '/', url.search = ''] = (incoming.url ?? '/').split('?');
    const body = await text(incoming);
    if (!url.pathname.endsWith('/chat/completions')) {
      await forward(url, incoming.method ?? 'GET', body, response);
      return;
    }
    const left = limits.outputTokens - total(steps, 'output');
    if (steps.length >= limits.steps || left <= 0) {
      limit.abort(left <= 0 ? 'tokens' : 'steps');
      response.writeHead(400).write(JSON.stringify({ error: { message: 'The run has reached its limit.' } }));
      return;
    }
    const request = {
      ...z.record(z.string(), z.unknown()).parse(JSON.parse(body)),
      temperature: limits.temperature,
      seed: steps.length + 1,
      max_tokens: Math.min(limits.replyTokens, left),
      max_completion_tokens: undefined,
      stream_options: { include_usage: true },
    };
    const step: Step = { request, status: 0, reply: '', input: 0, output: 0 };
    steps.push(step);
    const answer = await forward(url, 'POST', JSON.stringify(request), response);
    step.status = response.statusCode;
    Object.assign(step, step.status === 200 ? readStream(answer) : { reply: answer });
  }

  const server = http.createServer((incoming, response) => {
    handle(incoming, response).then(
      () => response.end(),
      () => response.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    baseUrl: `http://127.0.0.1:${port}${new URL(serverUrl).pathname}`,
    steps,
    limit: limit.signal,
    close: () => server.close().closeAllConnections(),
  };
}
