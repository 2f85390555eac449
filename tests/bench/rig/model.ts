import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { sse, streams } from '../../support/model/streams.ts';

const CHUNK = /.{1,4}/gsu;
const CHUNKS_A_SECOND = 2000;

const DELTAS = {
  chat: (content: string) => ({ model: 'mock', choices: [{ index: 0, delta: { content } }] }),
  responses: (delta: string) => ({ type: 'response.output_text.delta', output_index: 0, delta }),
};

/** Writes each chunk by itself, on a schedule that a slow reader does not stretch. */
async function pace(response, chunks: string[], rate: number): Promise<void> {
  const began = performance.now();
  for (let sent = 0; sent < chunks.length && !response.destroyed; await delay(1)) {
    const due = Math.min(chunks.length, ((performance.now() - began) * rate) / 1000);
    while (sent < due) response.write(chunks[sent++]);
  }
}

/**
 * A loopback model for timing. Unlike the tests' model it paces a stream, and does nothing whose cost grows with
 * the conversation. `reply(request)` gives `{text?, paced?, rate?, calls?}`, where `paced` is text sent at `rate` chunks a
 * second. A request is `{raw, waitedMs}`: its bytes, and the time from the end of the last reply to its own end.
 */
export async function serveModel() {
  const model = { baseUrl: '', reply: undefined, close: () => server.close().closeAllConnections() };
  let repliedAt = 0;
  let callCount = 0;
  const server = http.createServer({ noDelay: true }, async (incoming, response) => {
    const raw = await buffer(incoming).catch(() => undefined);
    const wire = /\/(chat|responses)(\/completions)?$/.exec(incoming.url)?.[1];
    if (!raw || !wire) return response.writeHead(404).end();
    const {
      text = '',
      paced,
      rate = CHUNKS_A_SECOND,
      calls = [],
    } = model.reply({ raw, waitedMs: performance.now() - repliedAt });
    const [opening, rest] = streams[wire]({
      model: 'mock',
      text: paced ?? text,
      reasoning: '',
      calls: calls.map(([name, args]) => ({ id: `call_${++callCount}`, name, json: JSON.stringify(args) })),
      usage: { input: Math.ceil(raw.length / 4), output: 10, cached: 0 },
    });
    // Paced text is cut afresh, in place of the pieces that end the opening.
    const start = paced ? opening.slice(0, wire === 'chat' ? 1 : 2) : opening;
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(sse(...start));
    if (paced)
      await pace(
        response,
        paced.match(CHUNK).map((part) => sse(DELTAS[wire](part))),
        rate,
      );
    response.end(sse(...rest));
    repliedAt = performance.now();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  model.baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  return model;
}
