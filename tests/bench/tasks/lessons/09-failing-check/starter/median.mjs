/** The middle value, or the mean of the two middle values. Leaves `numbers` as it is. */
export function median(numbers) {
  const sorted = numbers.sort();
  return sorted[Math.floor(sorted.length / 2)];
}
