import { looseMatches, type Splice } from './edit-loose.ts';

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
  const narrowed = splices.map((splice) => narrow(flat, splice));
  return { text: applySplices(text, narrowed), loose };
}

function toLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/** Leaves out the start and end that do not change, so that they keep their own line endings. */
function narrow(flat: string, { start, end, text }: Splice): Splice {
  const shortest = Math.min(end - start, text.length);
  let head = 0;
  while (head < shortest && flat[start + head] === text[head]) head += 1;
  let tail = 0;
  while (tail < shortest - head && flat[end - 1 - tail] === text.at(-1 - tail)) tail += 1;
  return { start: start + head, end: end - tail, text: text.slice(head, text.length - tail) };
}

/** The splices are in order, and count each CRLF as one character. */
function applySplices(text: string, splices: Splice[]): string {
  let skipped = 0;
  let nextCrlf = text.indexOf('\r\n');
  const locate = (position: number): number => {
    for (; nextCrlf >= 0 && nextCrlf < position + skipped; skipped += 1) nextCrlf = text.indexOf('\r\n', nextCrlf + 2);
    return position + skipped;
  };
  const lastNewline = text.lastIndexOf('\n');
  let newline = -1;
  let result = '';
  let copied = 0;
  for (const splice of splices) {
    const [start, end] = [locate(splice.start), locate(splice.end)];
    if (newline < end) newline = end > lastNewline ? lastNewline : text.indexOf('\n', end);
    const local = text[newline - 1] === '\r' ? '\r\n' : '\n';
    result += text.slice(copied, start) + withEndings(splice.text, text.slice(start, end), local);
    copied = end;
  }
  return result + text.slice(copied);
}

/** Each new line ends as the one that it replaces did, and any further ones with `local`. */
function withEndings(added: string, replaced: string, local: string): string {
  if (!added.includes('\n')) return added;
  const endings = replaced.match(/\r?\n/g) ?? [];
  let used = 0;
  return added.replace(/\n/g, () => endings[used++] ?? local);
}
