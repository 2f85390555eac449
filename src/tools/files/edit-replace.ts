import { applySplices, type Splice, toLf } from '../../platform/fs/encoding.ts';
import { keepStrays, showStrays } from '../../platform/fs/stray-bytes.ts';
import { looseMatches } from './edit-loose.ts';

export interface Edit {
  old_string: string;
  new_string: string;
  /** A number is how many matches there must be. */
  replace_all?: boolean | number;
}

export interface Replaced {
  text: string;
  loose: boolean;
  count: number;
}

/** For `ambiguous`, `lines` are those where the first few matches start. */
export type Miss = { miss: 'empty' | 'same' | 'absent' } | { miss: 'ambiguous'; count: number; lines: number[] };

const MAX_NAMED_MATCHES = 10;

/** Undefined when the edit allows that many matches. */
export function countMiss(count: number, { replace_all }: Edit, lines: number[]): Miss | undefined {
  if (count === 0) return { miss: 'absent' };
  return replace_all === true || count === (replace_all || 1) ? undefined : { miss: 'ambiguous', count, lines };
}

/**
 * Applies one edit. Matching ignores the kind of line ending, and nothing outside a match changes.
 * In a text with `strays`, � matches a byte that is not UTF-8.
 */
export function replaceText(text: string, edit: Edit, strays = false): Replaced | Miss {
  const shown = (part: string): string => toLf(strays ? showStrays(part) : part);
  const [flat, wanted, replacement] = [shown(text), shown(edit.old_string), shown(edit.new_string)];
  if (wanted === '') return { miss: 'empty' };
  if (wanted === replacement) return { miss: 'same' };
  // Overlapping matches are as ambiguous as any, but cannot all be replaced.
  const step = edit.replace_all ? wanted.length : 1;
  const exact: Splice[] = [];
  for (let at = flat.indexOf(wanted); at >= 0; at = flat.indexOf(wanted, at + step)) {
    exact.push({ start: at, end: at + wanted.length, text: replacement });
  }
  const loose = exact.length === 0;
  const splices = loose ? looseMatches(flat, wanted, replacement) : exact;
  if (loose && edit.replace_all && splices.length > 1) return { miss: 'absent' };
  const miss = countMiss(splices.length, edit, []);
  if (miss?.miss === 'ambiguous')
    miss.lines = splices.slice(0, MAX_NAMED_MATCHES).map(({ start }) => flat.slice(0, start).split('\n').length);
  if (miss) return miss;
  if (strays) {
    const real = toLf(text);
    for (const splice of splices) splice.text = keepStrays(real.slice(splice.start, splice.end), splice.text);
  }
  return { text: applySplices(text, splices), loose, count: splices.length };
}
