import assert from 'node:assert/strict';
import { test } from 'node:test';
import { dijkstra } from './dijkstra.mjs';

test('two cheap edges beat one dear edge', () => {
  assert.deepEqual(dijkstra({ a: { b: 1, c: 5 }, b: { c: 2 } }, 'a', 'c'), { distance: 3, path: ['a', 'b', 'c'] });
});
