import assert from 'node:assert/strict';
import { discounted } from './src/discount.mjs';
import { orderTotal } from './src/order.mjs';

assert.equal(discounted(999, 25), 749);
assert.deepEqual([orderTotal(2000, 10), orderTotal(800, 100), orderTotal(800)], [2300, 500, 1300]);
