import assert from 'node:assert/strict';
import { median } from './median.mjs';

assert.equal(median([10, 9, 2]), 9);
assert.equal(median([1, 2, 3, 4]), 2.5);
