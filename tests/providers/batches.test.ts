import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { inBatches } from '../../src/providers/request/batches.ts';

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
