import { expect, test } from 'vitest';
import { merge } from '../../../src/features/undo/restore/merge.ts';

test.each([
  ['neighbouring lines', 'a\nb\n', 'A\nb\n', 'a\nB\n', 'A\nB\n'],
  ['the same change on both sides', 'a\nb\nc\n', 'A\nb\nC\n', 'A\nb\nc\n', 'A\nb\nC\n'],
  ['mixed endings and Latin-1', 'é\r\nb\nc', 'É\r\nb\nc', 'é\r\nb\nC', 'É\r\nb\nC'],
  ['one line changed twice', 'a\n', 'b\n', 'c\n', undefined],
  ['two insertions at one place', 'a\n', 'a\nb\n', 'a\nc\n', undefined],
  ['a line added after one that loses its newline', 'a\n', 'a\nb\n', 'a', undefined],
  ['binary data', '\0\na\nb\n', '\0\nA\nb\n', '\0\na\nB\n', undefined],
])('%s merge to the byte, or not at all', (_, base, ours, theirs, merged) => {
  expect(merge(...[base, ours, theirs].map((text) => Buffer.from(text, 'latin1')))?.toString('latin1')).toBe(merged);
});

test.each([false, true])('UTF-16 merges by line (big-endian: %s)', (big) => {
  const bytes = (text) =>
    big ? Buffer.from(`\ufeff${text}`, 'utf16le').swap16() : Buffer.from(`\ufeff${text}`, 'utf16le');
  expect(merge(bytes('a\r\nb\r\n'), bytes('Ω\r\nb\r\n'), bytes('a\r\n上\r\n'))).toEqual(bytes('Ω\r\n上\r\n'));
});
