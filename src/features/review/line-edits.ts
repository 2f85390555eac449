import { diffArrays } from 'diff';

/** Past either, all between the first and the last difference counts as one edit. */
const LIMITS = { maxEditLength: 4000, timeout: 500 };

/** Indexes of lines, each end exclusive. */
export interface LineEdit {
  oldFrom: number;
  oldTo: number;
  newFrom: number;
  newTo: number;
}

/** The runs of lines that differ, in order. */
export function lineEdits(before: readonly string[], after: readonly string[]): LineEdit[] {
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  while (head < shortest && before[head] === after[head]) head += 1;
  if (head === before.length && head === after.length) return [];
  let tail = 0;
  while (tail < shortest - head && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  const whole = { oldFrom: head, oldTo: before.length - tail, newFrom: head, newTo: after.length - tail };
  const parts =
    head + tail < shortest && diffArrays(before.slice(head, whole.oldTo), after.slice(head, whole.newTo), LIMITS);
  if (!parts) return [whole];

  const edits: LineEdit[] = [];
  let [old, now] = [head, head];
  for (const { added, removed, count } of parts) {
    const last = edits.at(-1);
    const edit = last?.oldTo === old && last.newTo === now ? last : { oldFrom: old, oldTo: 0, newFrom: now, newTo: 0 };
    if (!added) old += count;
    if (!removed) now += count;
    if (!added && !removed) continue;
    Object.assign(edit, { oldTo: old, newTo: now });
    if (edit !== last) edits.push(edit);
  }
  return edits;
}

/** Where an old line is afterwards; undefined when an edit removed it. */
export function followLine(edits: readonly LineEdit[], index: number): number | undefined {
  const last = edits.findLast(({ oldFrom }) => oldFrom <= index);
  if (!last) return index;
  return index < last.oldTo ? undefined : index - last.oldTo + last.newTo;
}
