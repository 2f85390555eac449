import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';

/** A short reply, such as a tool call, is never held up. */
const PROMPT_READS = 50;
const SMALL_READ_BYTES = 8192;
const BATCH_MS = 30;

/** A body's bytes. Once many small pieces have come, they are left to gather, which costs less than one by one. */
export async function* inBatches(body: Readable): AsyncIterable<Buffer> {
  let reads = 0;
  try {
    for await (const chunk of body) {
      yield chunk;
      if (++reads > PROMPT_READS && chunk.length < SMALL_READ_BYTES) await delay(BATCH_MS);
    }
  } catch (error) {
    // What had gathered when the connection broke may be the end of the reply.
    const rest: Buffer | null = body.read();
    if (rest) yield rest;
    throw error;
  }
}
