import { applySplices, type Splice, toLf } from '../../platform/fs/encoding.ts';
import { keepStrays, showStrays } from '../../platform/fs/stray-bytes.ts';
import { CairnError } from '../../protocol/errors.ts';
import { type Chunk, sideOf } from './parse.ts';

const MAX_QUOTED_LINES = 12;

function plainPunctuation(line: string): string {
  return line
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/\p{Zs}/gu, ' ');
}

/** Ever looser ways to compare lines. The strictest that matches anywhere wins. */
const PASSES: Array<(line: string) => string> = [
  (line) => line,
  (line) => line.trimEnd(),
  (line) => line.trim(),
  (line) => plainPunctuation(line).trim(),
];

/** The first index from `from` on at which `wanted` stands, or -1. */
function find(lines: string[], wanted: string[], from: number): number {
  for (const simplify of PASSES) {
    const simple = wanted.map(simplify);
    for (let at = from; at + simple.length <= lines.length; at++)
      if (simple.every((line, index) => simplify(lines[at + index] ?? '') === line)) return at;
  }
  return -1;
}

function locate(lines: string[], chunk: Chunk, start: number): number {
  const wanted = sideOf(chunk, 'before');
  let [from, anchored] = [start, -1];
  for (const anchor of chunk.anchors) {
    // Two chunks in one function both name it, so an anchor may lie behind. It may also be only the start of its line.
    const exact = find(lines, [anchor], from);
    anchored = exact >= 0 ? exact : lines.findIndex((line, at) => at >= from && line.includes(anchor));
    if (anchored < 0 && !(wanted.length && lines.slice(0, from).some((line) => line.includes(anchor))))
      throw new CairnError(`no line is "${anchor}", as the @@ says`);
    from = Math.max(from, anchored + 1);
  }
  if (wanted.length === 0) return anchored < 0 || chunk.atEnd ? lines.length : from;
  // The anchor is sometimes repeated as the chunk's first line.
  const starts = [chunk.atEnd ? lines.length - wanted.length : [], from, anchored < 0 ? [] : anchored].flat();
  for (const first of starts) {
    const at = find(lines, wanted, Math.max(start, first));
    if (at >= 0) return at;
  }
  const where =
    find(lines, wanted, 0) < 0
      ? 'are not in the file'
      : 'come before the chunk or @@ line above them. Put chunks in order';
  throw new CairnError(`these lines ${where}:\n${wanted.slice(0, MAX_QUOTED_LINES).join('\n')}`);
}

/**
 * Only the lines marked `-` and `+` change, so context keeps its own spacing and line endings.
 * In a text with `strays`, U+FFFD matches a byte that is not UTF-8.
 */
export function patchText(text: string, chunks: Chunk[], strays = false): string {
  const ending = text.includes('\r\n') ? '\r\n' : '\n';
  const unended = text !== '' && !text.endsWith('\n');
  const whole = unended ? text + ending : text;
  const flat = toLf(whole);
  const lines = (strays ? showStrays(flat) : flat).split('\n').slice(0, -1);
  const splices: Splice[] = [];
  let [line, offset] = [0, 0];
  const pass = (): void => {
    offset += (lines[line++] ?? '').length + 1;
  };
  for (const chunk of chunks) {
    for (const at = locate(lines, chunk, line); line < at; ) pass();
    for (const written of chunk.lines) {
      if (written[0] === ' ') {
        pass();
        continue;
      }
      const last = splices.at(-1);
      const splice = last?.end === offset ? last : { start: offset, end: offset, text: '' };
      if (splice !== last) splices.push(splice);
      if (written[0] === '+') splice.text += `${written.slice(1)}\n`;
      else pass();
      splice.end = offset;
    }
  }
  if (strays) for (const splice of splices) splice.text = keepStrays(flat.slice(splice.start, splice.end), splice.text);
  const patched = applySplices(whole, splices);
  return unended ? patched.replace(/\r?\n$/, '') : patched;
}
