import type { FileDiff, Hunk } from '../../src/index.ts';
import { changedWords, mark } from './changed-words.ts';
import { highlight, languageOf } from './highlight.ts';
import { reveal, sanitize, sanitizeLine } from './sanitize.ts';
import { plain, type Theme } from './theme.ts';
import { pad, stripStyles } from './width.ts';
import { wrap, wrapVerbatim } from './wrap.ts';

/** What a screen of 110 columns leaves inside the transcript's margins. */
export const SIDE_BY_SIDE_FROM = 106;
/** Colouring more changed lines than this would stall the screen. */
const MOST_HIGHLIGHTED = 4000;

export interface DiffOptions {
  /** Spells out invisible characters instead of dropping them. */
  reveal?: boolean;
  /** Heeded when the screen is wide enough. */
  sideBySide?: boolean;
}

/** One line of a hunk as it is drawn, or side by side an old line and a new one. */
export interface DrawnLine {
  /** Into the hunk's lines, the new line last. */
  indexes: number[];
  rows: string[];
  /** Side by side, the column at which the new line starts. */
  rightAt?: number;
}

interface Line {
  index: number;
  sign: ' ' | '−' | '+';
  old: number;
  now: number;
  text: string;
}

/** What the old and the new file have at one place; a line of context is on both sides. */
interface Run {
  left: Line[];
  right: Line[];
}

function numbered(hunk: Hunk, clean: (text: string) => string): Line[] {
  let [old, now] = [hunk.oldStart, hunk.newStart];
  return hunk.lines.flatMap((source, index) => {
    if (source.startsWith('\\')) return [];
    const sign = source.startsWith('-') ? '−' : source.startsWith('+') ? '+' : ' ';
    const line: Line = { index, sign, old, now, text: clean(source.slice(1)).replaceAll('\n', ' ') };
    if (sign !== '+') old += 1;
    if (sign !== '−') now += 1;
    return line;
  });
}

/** Each side is highlighted as the file that it comes from. With 16 colours, changed lines keep their own. */
function colour(lines: Line[], language: string, theme: Theme): Line[] {
  const side = (without: Line['sign']): Iterator<string, undefined> => {
    const texts = lines.filter(({ sign }) => sign !== without).map(({ text }) => text);
    return (theme.depth > 4 ? highlight(texts, language, theme) : texts).values();
  };
  const [before, after] = [side('+'), side('−')];
  return lines.map((line) => {
    const old = line.sign === '+' ? undefined : before.next().value;
    const now = line.sign === '−' ? undefined : after.next().value;
    return { ...line, text: now ?? old ?? line.text };
  });
}

function runsOf(lines: Line[]): Run[] {
  const runs: Run[] = [];
  let change: Run | undefined;
  for (const line of lines) {
    if (line.sign === ' ') {
      change = undefined;
      runs.push({ left: [line], right: [line] });
      continue;
    }
    if (!change) {
      change = { left: [], right: [] };
      runs.push(change);
    }
    (line.sign === '−' ? change.left : change.right).push(line);
  }
  return runs;
}

function markWords({ left, right }: Run, theme: Theme): void {
  left.forEach((before, index) => {
    const after = right[index];
    if (!after || after === before) return;
    const [removed, added] = changedWords(stripStyles(before.text), stripStyles(after.text));
    before.text = mark(before.text, removed, theme.removedWord);
    after.text = mark(after.text, added, theme.addedWord);
  });
}

function drawLine(line: Line, number: number, digits: number, width: number, theme: Theme): string[] {
  const changed = line.sign !== ' ';
  const paper = !changed ? plain : line.sign === '+' ? theme.addedLine : theme.removedLine;
  const ink = !changed ? theme.faint : line.sign === '+' ? theme.success : theme.error;
  return wrapVerbatim(line.text, width - digits - 3, theme).map((text, index) => {
    const gutter = `${(index === 0 ? String(number) : '').padStart(digits)} ${line.sign}`;
    const row = `${ink(gutter)} ${text}`;
    return paper(changed && theme.depth > 4 ? pad(row, width) : row);
  });
}

function unified({ left, right }: Run, digits: number, width: number, theme: Theme): DrawnLine[] {
  return [...left.filter(({ sign }) => sign !== ' '), ...right].map((line) => ({
    indexes: [line.index],
    rows: drawLine(line, line.sign === '−' ? line.old : line.now, digits, width, theme),
  }));
}

function paired({ left, right }: Run, digits: number, width: number, theme: Theme): DrawnLine[] {
  const half = Math.floor((width - 3) / 2);
  // A row with two lines in it is copied as it looks.
  const unmarked = { ...theme, painted: false };
  return Array.from({ length: Math.max(left.length, right.length) }, (_, index) => {
    const [old, now] = [left[index], right[index]];
    const before = old ? drawLine(old, old.old, digits, half, unmarked) : [];
    const after = now ? drawLine(now, now.now, digits, half, unmarked) : [];
    const rows = Array.from(
      { length: Math.max(before.length, after.length) },
      (_unused, row) => `${pad(before[row] ?? '', half)} ${theme.border('│')} ${after[row] ?? ''}`,
    );
    return { indexes: [...new Set([old?.index ?? [], now?.index ?? []].flat())], rows, rightAt: half + 3 };
  });
}

function digitsOf({ hunks }: FileDiff): number {
  const { oldStart = 0, newStart = 0, lines = [] } = hunks.at(-1) ?? {};
  const lastBut = (sign: string): number => lines.filter((line) => !line.startsWith(sign)).length - 1;
  return Math.max(3, String(Math.max(oldStart + lastBut('+'), newStart + lastBut('-'))).length);
}

/** Each of a file's hunks, line by line. */
export function drawHunks(file: FileDiff, width: number, theme: Theme, options: DiffOptions = {}): DrawnLine[][] {
  const digits = digitsOf(file);
  const roomy = Number.isFinite(width) && width >= SIDE_BY_SIDE_FROM;
  const draw = options.sideBySide && roomy && file.added > 0 && file.removed > 0 ? paired : unified;
  const language = file.added + file.removed > MOST_HIGHLIGHTED ? '' : languageOf(file.path);
  return file.hunks.map((hunk) => {
    const runs = runsOf(colour(numbered(hunk, options.reveal ? reveal : sanitize), language, theme));
    for (const run of runs) markWords(run, theme);
    return runs.flatMap((run) => draw(run, digits, width, theme));
  });
}

/** A file's changes as numbered lines, without its name. */
export function renderHunks(file: FileDiff, width: number, theme: Theme, options: DiffOptions = {}): string[] {
  const between = theme.faint('⋮'.padStart(digitsOf(file)));
  return drawHunks(file, width, theme, options).flatMap((lines, index) => [
    ...(index > 0 ? [between] : []),
    ...lines.flatMap(({ rows }) => rows),
  ]);
}

/** `+3 −1`, leaving out a zero. */
export function renderCounts(files: Array<Pick<FileDiff, 'added' | 'removed'>>, theme: Theme): string {
  const added = files.reduce((sum, file) => sum + file.added, 0);
  const removed = files.reduce((sum, file) => sum + file.removed, 0);
  return [added && theme.success(`+${added}`), removed && theme.error(`−${removed}`)].filter(Boolean).join(' ');
}

function revealLine(text: string): string {
  return reveal(text).replaceAll('\n', '␊');
}

/** A file's path, and where it came from if it moved. */
export function pathOf(file: Pick<FileDiff, 'path' | 'from'>, options: DiffOptions = {}): string {
  return (options.reveal ? revealLine : sanitizeLine)(file.from ? `${file.from} → ${file.path}` : file.path);
}

/** What follows a file's path: its counts, and whatever they do not tell. */
export function renderChange(file: Omit<FileDiff, 'hunks'>, theme: Theme): string {
  const status = file.status === 'added' ? 'new' : file.status === 'deleted' ? 'deleted' : '';
  const remarks = [status, sanitizeLine(file.note ?? '')].filter(Boolean).join(' · ');
  return [renderCounts([file], theme), theme.muted(remarks)].filter(Boolean).join(' ');
}

/** Each file's name and changes. */
export function renderDiff(files: FileDiff[], width: number, theme: Theme, options: DiffOptions = {}): string[] {
  return files.flatMap((file, index) => [
    ...(index > 0 ? [''] : []),
    ...wrap(
      `${theme.link(theme.bold(pathOf(file, options)), file.path)}  ${renderChange(file, theme)}`.trimEnd(),
      width,
    ),
    ...renderHunks(file, width, theme, options),
  ]);
}
