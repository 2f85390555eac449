import assert from 'node:assert/strict';
import { test } from 'node:test';
import { dfs } from './dfs.mjs';

test('a branch is finished before the next begins', () => {
  assert.deepEqual(dfs({ a: ['b', 'c'], b: ['d'] }, 'a'), ['a', 'b', 'd', 'c']);
});
