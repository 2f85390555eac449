import { diffArrays } from 'diff';
import { renderMarkdown } from '../../text/markdown.ts';
import { reveal } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { pad, stripStyles } from '../../text/width.ts';

/** Longer lines are hard to read. */
const WIDEST = 110;
const GUTTER = 2;
const MOST_COMPARING_MS = 200;

/** A plan's rows. Against an `earlier` version, those that are new are marked `+`, and those that have gone `−`. */
export function planLines(plan: string, earlier: string | undefined, room: number, theme: Theme): string[] {
  const width = Math.min(WIDEST, room);
  const draw = (text: string): string[] => renderMarkdown(reveal(text), width - GUTTER, theme);
  const rows = draw(plan);
  const unchanged = (row: string): string => row && `  ${row}`;
  if (earlier === undefined) return rows.map(unchanged);
  const [before, after] = [draw(earlier).map(stripStyles), rows.map(stripStyles)];
  const parts = diffArrays(before, after, { timeout: MOST_COMPARING_MS }) ?? [
    { added: true, removed: false, value: after },
  ];
  let next = 0;
  return parts.flatMap(({ added, removed, value }) => {
    if (removed)
      return value.filter((row) => row.trim()).map((row) => `${theme.error('−')} ${theme.faint(theme.strike(row))}`);
    next += value.length;
    return rows.slice(next - value.length, next).map((row) => {
      if (!added || !row) return unchanged(row);
      const marked = `${theme.success('+')} ${row}`;
      return theme.depth > 4 ? theme.addedLine(pad(marked, width)) : marked;
    });
  });
}
