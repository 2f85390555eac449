import { calc } from './price.mjs';

export function cartTotal(items) {
  return items.reduce((total, item) => total + calc(item.price, item.count), 0);
}
