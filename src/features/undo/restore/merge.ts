import { diffArrays } from 'diff';
import { rawLinesFor } from '../../../platform/fs/encoding.ts';

/** Past either, two versions are too far apart to merge. */
const LIMITS = { maxEditLength: 10_000, timeout: 5000 };

/** Lines `start` to `end` of the base give way to `lines`. */
interface Edit {
  start: number;
  end: number;
  lines: string[];
}

function editsOf(base: string[], changed: string[]): Edit[] | undefined {
  const parts = diffArrays(base, changed, LIMITS);
  if (!parts) return undefined;
  const edits: Edit[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const start = at;
    if (!added) at += value.length;
    if (!added && !removed) continue;
    const last = edits.at(-1);
    const edit = last?.end === start ? last : { start, end: start, lines: [] };
    if (edit !== last) edits.push(edit);
    edit.end = at;
    if (added) edit.lines = edit.lines.concat(value);
  }
  return edits;
}

/** Both sides' changes to `base`, byte for byte. Undefined when they change the same lines, or it is not text. */
export function merge(base: Buffer, ours: Buffer, theirs: Buffer): Buffer | undefined {
  const raw = rawLinesFor([base, ours, theirs]);
  if (!raw) return undefined;
  const lines = raw.split(base);
  const [left, right] = [ours, theirs].map((side) => editsOf(lines, raw.split(side)));
  if (!left || !right) return undefined;

  const pieces: string[][] = [];
  let last: Edit | undefined;
  for (const edit of [...left, ...right].sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (last?.start === edit.start && last.end === edit.end) {
      if (last.lines.join('') === edit.lines.join('')) continue;
      return undefined;
    }
    if (last && edit.start < last.end) return undefined;
    pieces.push(lines.slice(last?.end ?? 0, edit.start), edit.lines);
    last = edit;
  }
  const merged = [...pieces, lines.slice(last?.end ?? 0)].flat();
  // One side took the final newline away and the other added a line, which would run the two together.
  if (merged.slice(0, -1).some((line) => !line.endsWith(raw.newline))) return undefined;
  return raw.join(merged);
}
