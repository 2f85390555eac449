import type { Theme } from '../../text/theme.ts';
import { truncate } from '../../text/width.ts';
import { fill, joinHints, spread } from './dialog.tsx';

export interface Page {
  /** Already styled. */
  heading: string;
  corner?: string;
  hints: readonly string[];
  position?: string;
}

/** The rows that a page's heading, rules and hints take. */
export const PAGE_CHROME = 4;

/** A full-height view with no border and a margin of one column. Its body is `columns - 2` wide. */
export function drawPage(page: Page, body: readonly string[], columns: number, height: number, theme: Theme): string[] {
  const { heading, corner = '', hints, position = '' } = page;
  const width = columns - 2;
  const rule = theme.border('─'.repeat(width));
  const footer = spread(theme.muted(joinHints(hints, width - position.length - 1)), theme.muted(position), width);
  return [spread(heading, corner, width), rule, ...fill(body, height - PAGE_CHROME), rule, footer].map(
    (line) => ` ${truncate(line, width)}`,
  );
}
