import { createHash } from 'node:crypto';
import { decodeText } from '../../platform/fs/encoding.ts';
import { diffFile } from '../../platform/fs/file-diff.ts';
import type { FileSides, RecordedEdit, RecordedFile, Rewrite } from '../undo/index.ts';
import type { ReviewFile, ReviewHunk } from './api.ts';
import { Comparison, type Region, textLines } from './comparison.ts';
import { enclosing } from './enclosing.ts';
import { lineEdits } from './line-edits.ts';
import { originOf, originsOf } from './origins.ts';

const EMPTY = Buffer.alloc(0);
const MAX_HUNK_LINES = 5000;
const MAX_FILE_LINES = 20_000;
const MAX_LINE_LENGTH = 2000;
const MOVED_ON = 'Somebody has edited these lines since Cairn did, and taking them back would lose that edit.';

export interface Reading {
  /** Nothing in it is marked as seen or fresh yet. */
  file: ReviewFile;
  /** What takes a hunk back. Undefined for one that is the file's whole change. */
  rewriteFor(hunkId: string): Rewrite | undefined;
}

export function shortHash(...parts: Array<string | number>): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 12);
}

function signedLines({ edits, newFrom, newTo }: Region, before: string[], now: string[]): string[] {
  const signed = (sign: string, lines: string[], from: number, to: number): string[] =>
    Array.from({ length: Math.min(to - from, MAX_HUNK_LINES) }, (_, offset) => sign + (lines[from + offset] ?? ''));
  const changed = edits.flatMap((edit, at) => [
    signed(' ', now, edits[at - 1]?.newTo ?? newFrom, edit.newFrom),
    signed('-', before, edit.oldFrom, edit.oldTo),
    signed('+', now, edit.newFrom, edit.newTo),
  ]);
  return [...changed, signed(' ', now, edits.at(-1)?.newTo ?? newTo, newTo)].flat();
}

/** Cuts what is too much to show, and says so. */
function fit(hunks: ReviewHunk[]): string[] {
  const notes = new Set<string>();
  let [room, hidden] = [MAX_FILE_LINES, 0];
  for (const hunk of hunks) {
    const kept = hunk.lines.slice(0, Math.min(room, MAX_HUNK_LINES));
    room -= kept.length;
    hidden += hunk.added + hunk.removed - kept.filter((line) => !line.startsWith(' ')).length;
    hunk.lines = kept.map((line) => {
      if (line.length <= MAX_LINE_LENGTH) return line;
      notes.add('long lines cut');
      return `${line.slice(0, MAX_LINE_LENGTH).toWellFormed()}…`;
    });
  }
  return hidden > 0 ? [...notes, `${hidden} more changed lines not shown`] : [...notes];
}

/** What differs and does not show in the lines. */
function unseenChanges({ before, now }: FileSides): string[] {
  if (!before || !now) return [];
  const mode = before.mode === now.mode ? [] : [`mode ${before.mode.toString(8)} → ${now.mode.toString(8)}`];
  const [old, current] = [decodeText(before.bytes), decodeText(now.bytes)];
  if (!old?.text || !current?.text) return mode;
  const ended = current.text.endsWith('\n');
  return [
    mode,
    old.encoding === current.encoding ? [] : `${old.encoding} → ${current.encoding}`,
    old.text.includes('\r\n') === current.text.includes('\r\n') ? [] : 'line endings changed',
    old.text.endsWith('\n') === ended ? [] : `final newline ${ended ? 'added' : 'removed'}`,
  ].flat();
}

function lineHunks(path: string, sides: FileSides, comparison: Comparison, history: RecordedEdit[]): ReviewHunk[] {
  const { regions } = comparison;
  const [before, now] = [textLines(sides.before?.bytes ?? EMPTY), textLines(sides.now?.bytes ?? EMPTY)];
  const origins = originsOf(regions, [before, now], history);
  const foreign = sides.left ? lineEdits(textLines(sides.left), now) : [];
  const whole = !sides.before || !sides.now;
  return regions.map((region, at) => {
    const { oldFrom, oldTo, newFrom, newTo, edits } = region;
    const [first = region] = edits;
    const mixed = foreign.some((other) =>
      edits.some((own) => other.newFrom <= own.newTo && own.newFrom <= other.newTo),
    );
    const bytes = [comparison.before.slice(oldFrom, oldTo).join(''), comparison.after.slice(newFrom, newTo).join('')];
    return {
      id: shortHash(path, oldFrom, ...bytes),
      oldStart: oldFrom + 1,
      newStart: newFrom + 1,
      line: first.newFrom + 1,
      lines: signedLines(region, before, now),
      added: edits.reduce((sum, edit) => sum + edit.newTo - edit.newFrom, 0),
      removed: edits.reduce((sum, edit) => sum + edit.oldTo - edit.oldFrom, 0),
      within:
        first.newTo > first.newFrom ? enclosing(path, now, first.newFrom) : enclosing(path, before, first.oldFrom),
      origins: origins[at] ?? [],
      fresh: false,
      refusal: mixed || (whole && sides.left) ? MOVED_ON : undefined,
    };
  });
}

/** A change that cannot be divided: binary, a move, a link, or text in an encoding that has changed its width. */
function wholeHunk({ path }: RecordedFile, sides: FileSides, history: RecordedEdit[]): [ReviewHunk, string[]] {
  const { before, now, opaque } = sides;
  const diff =
    opaque || (before && now?.bytes.equals(before.bytes)) ? undefined : diffFile(path, before?.bytes, now?.bytes);
  const [shown, ...more] = diff?.hunks ?? [];
  const hunk = {
    id: shortHash(path, sides.stamp),
    ...{ oldStart: 1, newStart: 1, lines: [], ...shown },
    line: 1,
    added: diff?.added ?? 0,
    removed: diff?.removed ?? 0,
    origins: history.slice(0, 1).map(originOf),
    fresh: false,
    refusal: sides.left && MOVED_ON,
  };
  return [hunk, [opaque ?? diff?.note ?? [], more.length > 0 ? 'only its first change is shown' : []].flat()];
}

/** `history` holds the steps that changed the file, the latest first. */
export async function readFile(
  source: RecordedFile,
  history: RecordedEdit[],
  readable: boolean,
  mask: (lines: string[]) => string[],
): Promise<Reading> {
  const { path, from, absolute } = source;
  const found = await source.sides();
  const sides: FileSides = readable ? found : { opaque: 'hidden by a deny rule', stamp: shortHash(found.stamp) };
  const { before, now, opaque, stamp } = sides;
  const comparison = opaque ? undefined : Comparison.of(before?.bytes ?? EMPTY, now?.bytes ?? EMPTY);
  const hunks = comparison ? lineHunks(path, sides, comparison, history) : [];
  const regions = new Map(hunks.map(({ id }, at) => [id, comparison?.regions[at]]));
  // Before long lines are cut, or half a key could be left.
  for (const hunk of hunks) if (hunk.lines.some((line) => line.length > MAX_LINE_LENGTH)) hunk.lines = mask(hunk.lines);
  const notes = [...fit(hunks), ...unseenChanges(sides)];
  const same = before && now ? before.mode === now.mode && before.bytes.equals(now.bytes) : before === now;
  if (same && !opaque && !from) notes.push('no longer differs');
  else if (hunks.length === 0) {
    const [hunk, more] = wholeHunk(source, sides, history);
    hunks.push(hunk);
    notes.push(...more);
  }
  if (sides.left) notes.push('edited since');
  const file: ReviewFile = {
    ...{ path, from, hunks, stamp },
    status: from || opaque || same ? source.status : !before ? 'added' : now ? 'modified' : 'deleted',
    added: hunks.reduce((sum, hunk) => sum + hunk.added, 0),
    removed: hunks.reduce((sum, hunk) => sum + hunk.removed, 0),
    note: [...new Set(notes)].join('; ') || undefined,
    seen: false,
  };
  return {
    file,
    rewriteFor(hunkId) {
      const region = regions.get(hunkId);
      if (!comparison || !region || !before || !now) return undefined;
      return { absolute, from: now, to: { bytes: comparison.without(region), mode: now.mode } };
    },
  };
}
