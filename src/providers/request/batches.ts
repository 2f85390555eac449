import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type { StreamEvent } from '../../protocol/model.ts';
import type { Emit } from '../wires/codec.ts';

/** A short reply, such as a tool call, is never held up. */
const PROMPT_READS = 50;
const SMALL_READ_BYTES = 16_384;
const BATCH_MS = 50;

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

/** Joins the words of a long reply that arrived together into one event, since every listener pays for each. */
export class DeltaJoiner {
  readonly #emit: Emit;
  #events = 0;
  #held: Extract<StreamEvent, { type: 'text' | 'reasoning' }> | undefined;
  #flushing: NodeJS.Immediate | undefined;

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  push(event: StreamEvent): void {
    if (event.type !== this.#held?.type) this.flush();
    if (++this.#events <= PROMPT_READS || (event.type !== 'text' && event.type !== 'reasoning')) this.#emit(event);
    else if (this.#held) this.#held.delta += event.delta;
    else {
      this.#held = { ...event };
      this.#flushing = setImmediate(() => this.flush());
    }
  }

  flush(): void {
    const held = this.#held;
    if (!held) return;
    this.#held = undefined;
    clearImmediate(this.#flushing);
    this.#emit(held);
  }
}
