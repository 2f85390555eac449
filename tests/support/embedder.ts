import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const CONCEPTS = [/login|authentication/, /invoice|billing/, /sluggish|slow/];

/** An embeddings endpoint on loopback that knows three concepts. `fault(body)` may return `[status, text]` or 'hang'. */
export async function startEmbedder() {
  const embedder = { requests: [], padding: 1, fault: undefined };
  const server = http.createServer(async (request, response) => {
    const body = await json(request);
    embedder.requests.push(body);
    const fault = embedder.fault?.(body);
    if (fault === 'hang') return;
    if (fault) return response.writeHead(fault[0]).end(fault[1]);
    const data = body.input.map((text, index) => ({
      index,
      embedding: [...CONCEPTS.map((concept) => Number(concept.test(text))), ...Array(embedder.padding).fill(0.05)],
    }));
    response.end(JSON.stringify({ data: data.reverse() }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  embedder.use = (cairn, model = 'one') => {
    cairn.saveSetting(['providers', 'vectors'], { baseUrl: `http://127.0.0.1:${server.address().port}/v1` });
    cairn.saveSetting(['embeddings'], `vectors/${model}`);
  };
  embedder.texts = () => embedder.requests.flatMap(({ input }) => input);
  return embedder;
}
