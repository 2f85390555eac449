import type { Readable } from 'node:stream';

/** `Readable.toWeb` throws out of reach when data arrives after the reader has cancelled. */
export function webStream(body: Readable, source: AsyncIterable<Uint8Array> = body): ReadableStream<Uint8Array> {
  const chunks = source[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void body.destroy(),
  });
}
