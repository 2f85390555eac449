export function lineTotal(price, count) {
  return price * count;
}
