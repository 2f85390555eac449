/** Takes `percent` (0 to 100) off, and rounds to whole cents. */
export function discounted(cents, percent) {
  return Math.round(cents * (1 - percent / 100));
}
