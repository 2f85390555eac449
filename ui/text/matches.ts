import { mark } from './changed-words.ts';
import type { Style } from './theme.ts';
import { stripStyles } from './width.ts';

/** Finds the text as typed. Case counts only when it has a capital. */
export function patternFor(query: string): RegExp {
  return new RegExp(query.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), query === query.toLowerCase() ? 'giu' : 'gu');
}

/** Lays a style over each match in a line that may already be coloured. */
export function markMatches(line: string, pattern: RegExp, style: Style): string {
  const found = [...stripStyles(line).matchAll(pattern)];
  return mark(
    line,
    found.map(({ index, 0: text }) => [index, index + text.length]),
    style,
  );
}
