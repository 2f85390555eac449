export function calc(price, count) {
  return price * count;
}
