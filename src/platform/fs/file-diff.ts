import { structuredPatch } from 'diff';
import type { FileDiff, Hunk } from '../../protocol/display.ts';
import { decodeText, formatSize, toLf } from './encoding.ts';
import { MAX_FILE_BYTES } from './fingerprint.ts';

type Content = Buffer | string | undefined;

const CONTEXT_LINES = 3;
/** Past any of these three, the changed region is shown as one block removed and one added. */
const MAX_COMPARED_LINES = 200_000;
const MAX_CHANGED_LINES = 4000;
const MAX_COMPARE_MS = 500;
const MAX_SHOWN_LINES = 10_000;
const MAX_SHOWN_LENGTH = 1_000_000;
const MAX_LINE_LENGTH = 10_000;

/** `total` counts the lines of the whole diff, of which `hunks` hold at least as many as can be shown. */
type Comparison = Pick<FileDiff, 'hunks' | 'added' | 'removed'> & { total: number };

/** `undefined` stands for no file. Bounded in time and size; `note` names whatever the hunks leave out. */
export function diffFile(path: string, before: Content, after: Content): FileDiff {
  const status = before === undefined ? 'added' : after === undefined ? 'deleted' : 'modified';
  const empty: FileDiff = { path, status, added: 0, removed: 0, hunks: [] };
  const size = Math.max(before?.length ?? 0, after?.length ?? 0);
  if (size > MAX_FILE_BYTES) return { ...empty, note: `too large to compare (${formatSize(size)})` };
  const [oldText, newText] = [textOf(before), textOf(after)];
  if (oldText === undefined || newText === undefined) return { ...empty, note: 'binary' };

  const { hunks, added, removed, total } = compare(linesOf(oldText), linesOf(newText));
  const shown = shorten(hunks, total);
  const notes = [...(oldText && newText ? endingNotes(oldText, newText) : []), ...shown.notes];
  const note = notes.length > 0 ? { note: notes.join('; ') } : {};
  return { ...empty, added, removed, hunks: shown.hunks, ...note };
}

function textOf(content: Content): string | undefined {
  return Buffer.isBuffer(content) ? decodeText(content)?.text : (content ?? '');
}

function linesOf(text: string): string[] {
  const lines = toLf(text).split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

function endingNotes(before: string, after: string): string[] {
  const notes: string[] = [];
  if (before.includes('\r\n') !== after.includes('\r\n')) notes.push('line endings changed');
  if (before.endsWith('\n') !== after.endsWith('\n')) {
    notes.push(`final newline ${after.endsWith('\n') ? 'added' : 'removed'}`);
  }
  return notes;
}

/** Only the region between the first and the last difference is compared. */
function compare(before: string[], after: string[]): Comparison {
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  while (head < shortest && before[head] === after[head]) head += 1;
  if (head === before.length && head === after.length) return counted([]);
  let tail = 0;
  while (tail < shortest - head && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;

  const start = Math.max(0, head - CONTEXT_LINES);
  const region = (lines: string[]): string => `${lines.slice(start, lines.length - tail + CONTEXT_LINES).join('\n')}\n`;
  const limits = { context: CONTEXT_LINES, maxEditLength: MAX_CHANGED_LINES, timeout: MAX_COMPARE_MS };
  const comparable = shortest > 0 && before.length + after.length - 2 * (head + tail) <= MAX_COMPARED_LINES;
  const patch = comparable && structuredPatch('', '', region(before), region(after), '', '', limits);
  if (patch) {
    return counted(
      patch.hunks.map(({ oldStart, newStart, lines }) => ({
        oldStart: oldStart + start,
        newStart: newStart + start,
        lines,
      })),
    );
  }
  const [removed, added] = [before.length - head - tail, after.length - head - tail];
  const block = (sign: string, lines: string[], count: number): string[] =>
    lines.slice(head, head + Math.min(count, MAX_SHOWN_LINES)).map((line) => sign + line);
  const lines = block('-', before, removed).concat(block('+', after, added));
  return { hunks: [{ oldStart: head + 1, newStart: head + 1, lines }], added, removed, total: added + removed };
}

function counted(hunks: Hunk[]): Comparison {
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return { hunks, added: count('+'), removed: count('-'), total: lines.length };
}

function shorten(hunks: Hunk[], total: number): { hunks: Hunk[]; notes: string[] } {
  const kept: Hunk[] = [];
  const notes = new Set<string>();
  let shown = 0;
  let length = 0;
  for (const hunk of hunks) {
    const lines: string[] = [];
    for (const line of hunk.lines) {
      if (shown >= MAX_SHOWN_LINES || length >= MAX_SHOWN_LENGTH) break;
      const long = line.length > MAX_LINE_LENGTH;
      if (long) notes.add('long lines cut');
      lines.push(long ? `${line.slice(0, MAX_LINE_LENGTH).toWellFormed()}…` : line);
      shown += 1;
      length += Math.min(line.length, MAX_LINE_LENGTH);
    }
    if (lines.length > 0) kept.push({ ...hunk, lines });
  }
  if (shown < total) notes.add(`${total - shown} more lines not shown`);
  return { hunks: kept, notes: [...notes] };
}
