import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MASK, maskDeep, maskKeys, streamMasker } from '../../src/config/secrets.ts';

const KEY = 'sk-a1.b2+c3d4e5f6';
const code = fc.constantFrom('', '', '\x1b[m\x1b[K', '\x1b[01;31m', '\x1b[38;2;1;2;3m', '\x1b(B');
const coloured = fc
  .array(code, { minLength: KEY.length, maxLength: KEY.length })
  .map((codes) => `KEY=${codes.map((each, at) => each + KEY[at]).join('')} and more`);
const plain = (text) => stripVTControlCharacters(text);

test('a key that colour codes split is masked in text, in data, in JSON and in a stream cut anywhere', () => {
  const check = (text, size) => {
    const mask = streamMasker([KEY]);
    const pieces = text.match(new RegExp(`[^]{1,${size}}`, 'g'));
    const results = [
      maskKeys(text, [KEY]),
      maskDeep({ text }, [KEY]).text,
      JSON.parse(maskKeys(JSON.stringify(text), [KEY])),
      pieces.map((piece) => mask(piece)).join('') + mask('', true),
    ];
    expect(results.map(plain)).toEqual(Array(4).fill(`KEY=${MASK} and more`));
  };
  fc.assert(fc.property(coloured, fc.integer({ min: 1, max: 12 }), check), { seed: 1 });
});

test('coloured text with no key passes through a stream unchanged', () => {
  const mask = streamMasker([KEY]);
  const pieces = ['\x1b[31ms', '\x1b[', '0mk-a', '2 \x1b[1mdone'];
  expect(pieces.map((piece) => mask(piece)).join('')).toBe(pieces.join(''));
});
