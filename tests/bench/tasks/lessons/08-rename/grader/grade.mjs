import assert from 'node:assert/strict';
import { cartTotal } from './cart.mjs';
import * as price from './price.mjs';

assert.deepEqual(Object.keys(price), ['lineTotal']);
assert.equal(price.lineTotal(3, 4), 12);
assert.equal(cartTotal([{ price: 2, count: 5 }]), 10);
