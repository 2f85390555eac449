import { discounted } from './discount.mjs';

const SHIPPING = 500;

/** In cents. A discount applies to the goods, never to shipping. */
export function orderTotal(goods, percent = 0) {
  return discounted(goods, percent) + SHIPPING;
}
