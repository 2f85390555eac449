import assert from 'node:assert/strict';
import { sum } from './sum.mjs';

assert.deepEqual([[], [7], [1, 2, 3], [4, -9]].map(sum), [0, 7, 6, -5]);
