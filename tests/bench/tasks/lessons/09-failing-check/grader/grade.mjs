import assert from 'node:assert/strict';
import { median } from './median.mjs';

const numbers = [100, 9, 20, 3];
assert.equal(median(numbers), 14.5);
assert.deepEqual(numbers, [100, 9, 20, 3]);
assert.equal(median([10, 9, 2]), 9);
