import { applySplices, type Splice, toLf } from '../../platform/fs/encoding.ts';
import { looseMatches } from './edit-loose.ts';

export interface Edit {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

/** For `ambiguous`, `lines` are those where the first few matches start. */
export type Miss = { miss: 'empty' | 'same' | 'absent' } | { miss: 'ambiguous'; count: number; lines: number[] };

const MAX_NAMED_MATCHES = 10;

/** Applies one edit. Matching ignores the kind of line ending, and nothing outside a match changes. */
export function replaceText(text: string, edit: Edit): { text: string; loose: boolean } | Miss {
  const [flat, wanted, replacement] = [toLf(text), toLf(edit.old_string), toLf(edit.new_string)];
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
  if (splices.length === 0 || (loose && edit.replace_all && splices.length > 1)) return { miss: 'absent' };
  if (splices.length > 1 && !edit.replace_all) {
    const lines = splices.slice(0, MAX_NAMED_MATCHES).map(({ start }) => flat.slice(0, start).split('\n').length);
    return { miss: 'ambiguous', count: splices.length, lines };
  }
  return { text: applySplices(text, splices), loose };
}
