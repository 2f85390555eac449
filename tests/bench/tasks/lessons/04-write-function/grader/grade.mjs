import assert from 'node:assert/strict';
import { square } from './square.mjs';

assert.deepEqual([0, 3, -4].map(square), [0, 9, 16]);
