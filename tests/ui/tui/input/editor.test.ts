import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { widthOf } from '../../../../ui/text/width.ts';
import { CARET } from '../../../../ui/tui/components/lines.tsx';
import { drawRow, layOut, moveByRow, plainGlyph, rowOf } from '../../../../ui/tui/composer/layout.ts';
import { createEditor, edit } from '../../../../ui/tui/input/editor.ts';

const RUNS = { seed: 7, numRuns: 200 };
const key = (name) => ({ type: 'key', name });
const at = (marked) => ({ ...createEditor(marked.replace('|', '')), cursor: marked.indexOf('|') });
const shown = ({ text, cursor }) => `${text.slice(0, cursor)}|${text.slice(cursor)}`;
const apply = (editor, events) => events.reduce((state, event) => edit(state, event) ?? state, editor);
const typing = (text) => [...text].map((character) => ({ type: 'text', text: character }));

const grapheme = fc.constantFrom('a', 'b', '-', ' ', ' ', '\n', '\t', '三', 'e\u0301', '👩‍💻', '🇫🇷', '👍🏽');
const text = fc.array(grapheme, { maxLength: 60, size: 'max' }).map((parts) => parts.join(''));
const event = fc.oneof(
  text.map((pasted) => ({ type: 'paste', text: pasted })),
  grapheme.map((typed) => ({ type: 'text', text: typed })),
  fc
    .constantFrom(
      ...'left right alt+b alt+f home end backspace delete alt+d ctrl+w ctrl+u ctrl+k ctrl+y ctrl+t'.split(' '),
    )
    .map(key),
);
const events = fc.array(event, { maxLength: 30, size: 'max' });

describe('editing', () => {
  test.each([
    ['one two-th|ree', 'alt+b', 'one two-|three'],
    ['one|  two three', 'alt+f', 'one  two| three'],
    ['a\nb|c\nd', 'ctrl+a', 'a\n|bc\nd'],
    ['a\nb|c\nd', 'end', 'a\nbc|\nd'],
    ['run src/a.ts |now', 'ctrl+w', 'run |now'],
    ['run src/a.ts|', 'alt+backspace', 'run src/a.|'],
    ['a\nbc|d', 'ctrl+u', 'a\n|d'],
    ['a|\nb', 'ctrl+k', 'a|b'],
    ['one two three|', 'ctrl+w ctrl+w home ctrl+y', 'two three|one '],
    ['a三|', 'ctrl+t', '三a|'],
    ['a\n|b', 'ctrl+t', 'a\n|b'],
    ['x👩‍💻|', 'backspace', 'x|'],
    ['🇫🇷🇩🇪|', 'backspace', '🇫🇷|'],
    ['|e\u0301x', 'delete', '|x'],
  ])('%j after %s is %j', (start, keys, end) => {
    expect(shown(apply(at(start), keys.split(' ').map(key)))).toBe(end);
  });

  test('undo takes back a word at a time', () => {
    expect(shown(apply(createEditor(), [...typing('fix the cart'), key('ctrl+_')]))).toBe('fix the |');
  });

  test('a flag typed in front of another stays whole', () => {
    expect(shown(apply(at('|🇩🇪'), typing('🇫🇷')))).toBe('🇫🇷|🇩🇪');
  });

  test('a control key is not a letter', () => {
    expect(['ctrl+q', 'alt+x', 'f5', 'escape'].map((name) => edit(at('|'), key(name)))).toEqual(
      Array(4).fill(undefined),
    );
  });

  test('a paste keeps tabs and lines, and loses escape codes', () => {
    const pasted = { type: 'paste', text: 'all:\r\n\tcc\x1b[31m x\x1b]0;title\x07\x00\x9b2J' };
    expect(edit(createEditor(), pasted).text).toBe('all:\n\tcc x');
  });

  test('no keys leave the cursor inside a grapheme', () => {
    const segmenter = new Intl.Segmenter();
    fc.assert(
      fc.property(events, (all) => {
        const editor = apply(createEditor(), all);
        const edges = [...segmenter.segment(editor.text)].map(({ index }) => index);
        expect([...edges, editor.text.length]).toContain(editor.cursor);
      }),
      RUNS,
    );
  });

  test('enough undo always gets back to the start', () => {
    fc.assert(
      fc.property(text, events, (start, all) => {
        expect(apply(createEditor(start), [...all, ...all.map(() => key('ctrl+_'))]).text).toBe(start);
      }),
      RUNS,
    );
  });

  test('a yank puts back exactly what a kill took', () => {
    const kill = fc.constantFrom('ctrl+w', 'alt+d', 'ctrl+u', 'ctrl+k');
    fc.assert(
      fc.property(text, text, kill, (head, tail, name) => {
        expect(apply(at(`${head}|${tail}`), [key(name), key(name), key('ctrl+y')]).text).toBe(head + tail);
      }),
      RUNS,
    );
  });
});

describe('wrapping', () => {
  const width = fc.integer({ min: 6, max: 20 });

  test('rows break between words', () => {
    const words = 'fix the cart total';
    expect(layOut(words, 10, plainGlyph).map((row) => drawRow(words, row, plainGlyph))).toEqual([
      'fix the ',
      'cart ',
      'total',
    ]);
  });

  test('rows hold all of the text, and the caret, within the width', () => {
    fc.assert(
      fc.property(text, text, width, (head, tail, columns) => {
        const whole = head + tail;
        const rows = layOut(whole, columns, plainGlyph);
        expect(rows.map(({ start, end }) => whole.slice(start, end)).join('')).toBe(whole.replaceAll('\n', ''));
        for (const row of rows) expect(widthOf(drawRow(whole, row, plainGlyph))).toBeLessThanOrEqual(columns);
        const [beforeCaret] = drawRow(whole, rows[rowOf(rows, head.length)], plainGlyph, head.length).split(CARET);
        expect(widthOf(beforeCaret)).toBeLessThan(columns);
      }),
      RUNS,
    );
  });

  test('up and then down goes one row and comes back to the same place', () => {
    fc.assert(
      fc.property(text, text, width, (head, tail, columns) => {
        const editor = at(`${head}|${tail}`);
        const rows = layOut(editor.text, columns, plainGlyph);
        const up = moveByRow(editor, rows, -1, plainGlyph);
        expect(up ? rowOf(rows, up.cursor) : -1).toBe(rowOf(rows, editor.cursor) - 1);
        if (up) expect(moveByRow(up, rows, 1, plainGlyph).cursor).toBe(editor.cursor);
      }),
      RUNS,
    );
  });
});
