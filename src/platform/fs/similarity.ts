import { diffArrays } from 'diff';

const MAX_COMPARED_LENGTH = 120;

/** The share of two short texts' characters that they do not have in common: 0 if equal, 1 if far apart. */
export function distance(a: string, b: string): number {
  const [left, right] = [[...a.slice(0, MAX_COMPARED_LENGTH)], [...b.slice(0, MAX_COMPARED_LENGTH)]];
  const total = left.length + right.length;
  const changes = diffArrays(left, right, { maxEditLength: Math.ceil(total / 2) });
  if (!changes) return 1;
  return changes.reduce((sum, change) => sum + (change.added || change.removed ? change.count : 0), 0) / (total || 1);
}
