import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { DeltaJoiner, inBatches } from '../../src/providers/request/batches.ts';

test('what arrived just before a connection broke is still read', async () => {
  const body = new PassThrough();
  let text = '';
  async function readAll() {
    for await (const chunk of inBatches(body)) {
      text += chunk;
      if (text.length < 55) body.write('x');
      else if (!body.destroyed) body.end('the end').destroy(new Error('reset'));
    }
  }
  body.write('x');
  await expect(readAll()).rejects.toThrow('reset');
  expect(text).toBe(`${'x'.repeat(55)}the end`);
});

test('joined deltas keep their text, and their order among other events', async () => {
  const heard = [];
  const joiner = new DeltaJoiner((event) => heard.push(event));
  const text = (delta) => ({ type: 'text', delta });
  for (let count = 0; count < 50; count++) joiner.push(text('.'));
  expect(heard.splice(0)).toHaveLength(50);
  const composing = { type: 'composing', name: 'edit' };
  const thought = { type: 'reasoning', delta: 'hm' };
  for (const event of [text('a'), text('b'), thought, text('c'), composing, text('d'), text('e')]) joiner.push(event);
  await expect.poll(() => heard).toEqual([text('ab'), thought, text('c'), composing, text('de')]);
});
