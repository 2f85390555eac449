import { lineTotal } from './price.mjs';

export function cartTotal(items) {
  return items.reduce((total, item) => total + lineTotal(item.price, item.count), 0);
}
