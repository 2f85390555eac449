import type { Readable } from 'node:stream';
import { toResponse } from '../../platform/http/request.ts';
import { isObject, parseJson } from '../../protocol/json.ts';
import type { Endpoint } from '../endpoint.ts';
import { connectionFault, Fault, streamFault } from '../failures/fault.ts';
import type { Fetch } from '../sdk/options.ts';
import type { Send } from '../wires/codec.ts';
import { callApi, withKey } from './api.ts';
import { inBatches } from './batches.ts';

const SAMPLE_BYTES = 2048;
/** Of the SDK's own headers. The rest describe this machine, or come from its vendor's variables. */
const SDK_HEADERS = ['accept', 'content-type'];

/** Stands for the `[DONE]` line, which the SDK swallows though it may be the only sign of a complete reply. */
export const DONE = Symbol('done');

/** One streaming request, with what the SDK would hide: the failure as it was, and both ends of the body. */
class Connection {
  fault: Fault | undefined;
  head = '';
  tail = '';
  body: Readable | undefined;

  /** Asks through the SDK, and rejects with the `Fault` that it would wrap in an error of its own. */
  async open(endpoint: Endpoint, send: Send, signal: AbortSignal): Promise<AsyncIterable<unknown>> {
    this.fault = undefined;
    try {
      return await send(endpoint, this.#fetchFor(endpoint), signal);
    } catch (error) {
      // The SDK refuses a header that HTTP cannot carry in words that quote it, key and all.
      throw this.fault ?? (error instanceof TypeError ? unsendable() : connectionFault(error, 'dropped'));
    }
  }

  #fetchFor(endpoint: Endpoint): Fetch {
    return async (url, { method, headers: offered, body, signal } = {}) => {
      const wanted = [...new Headers(offered)].filter(
        ([name]) => name in endpoint.headers || SDK_HEADERS.includes(name),
      );
      const options = { method, headers: Object.fromEntries(wanted), body: String(body) };
      const response = await callApi(endpoint, String(url), { ...options, signal: signal ?? undefined }).catch(
        (error) => {
          this.fault = connectionFault(error, 'unreachable');
          throw error;
        },
      );
      this.body = response.body;
      return toResponse(response, this.#watch(response.body));
    };
  }

  async *#watch(body: Readable): AsyncIterable<Uint8Array> {
    for await (const chunk of inBatches(body)) {
      if (this.head.length < SAMPLE_BYTES) this.head += chunk.subarray(0, SAMPLE_BYTES).toString();
      this.tail = this.tail.slice(-SAMPLE_BYTES) + chunk.subarray(-SAMPLE_BYTES).toString();
      yield chunk;
    }
    // Some servers leave out the blank line that ends the last event.
    yield Buffer.from('\n\n');
  }
}

function unsendable(): Fault {
  return new Fault('a header cannot be sent', { kind: 'unreachable', raw: 'ERR_INVALID_CHAR' });
}

function notAStream(head: string): Fault {
  const body = parseJson(head);
  if (isObject(body) && body.error) return streamFault(body);
  return new Fault(`${/^\s*</.test(head) ? 'a web page' : 'plain JSON'} instead of a stream`, { kind: 'foreign' });
}

/** Sends a request through the wire's SDK, and yields its raw events. A failure of the provider's is a `Fault`. */
export async function* streamEvents(endpoint: Endpoint, send: Send, signal: AbortSignal): AsyncIterable<unknown> {
  const connection = new Connection();
  const events = await withKey(endpoint, signal, (keyed) => connection.open(keyed, send, signal));
  try {
    yield* events;
  } catch (error) {
    // Both SDKs throw an error event, with its body under `error`.
    throw isObject(error) && error.error ? streamFault(error.error) : connectionFault(error, 'dropped');
  } finally {
    connection.body?.destroy();
  }
  if (/^\s*[<{[]/.test(connection.head)) throw notAStream(connection.head);
  if (/^data: ?\[DONE\]/m.test(connection.tail)) yield DONE;
}
