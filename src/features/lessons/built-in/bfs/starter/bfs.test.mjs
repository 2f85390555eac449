import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bfs } from './bfs.mjs';

test('near nodes come before far ones', () => {
  assert.deepEqual(bfs({ a: ['b', 'c'], b: ['d'] }, 'a'), ['a', 'b', 'c', 'd']);
});
