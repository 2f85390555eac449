import type { Style } from './theme.ts';
import { restyle, stripStyles, widthOf } from './width.ts';

/** Finds the text as typed. Case counts only when it has a capital. */
export function patternFor(query: string): RegExp {
  return new RegExp(query.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), query === query.toLowerCase() ? 'giu' : 'gu');
}

/** Gives each match in a row this style, in place of its own. */
export function markMatches(row: string, pattern: RegExp, style: Style): string {
  const bare = stripStyles(row);
  return [...bare.matchAll(pattern)].reduce((marked, { index, 0: text }) => {
    const from = widthOf(bare.slice(0, index));
    return restyle(marked, from, from + widthOf(text), style);
  }, row);
}
