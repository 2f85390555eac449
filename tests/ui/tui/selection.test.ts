import { expect, test } from 'vitest';
import { userMessage } from '../../../src/protocol/messages.ts';
import { createTheme } from '../../../ui/text/theme.ts';
import { stripStyles } from '../../../ui/text/width.ts';
import {
  highlight,
  lineAt,
  screenSurface,
  selectedText,
  transcriptSurface,
  wordAt,
} from '../../../ui/tui/selection.ts';
import { Transcript } from '../../../ui/tui/transcript/transcript.ts';
import { answer, batch, toolInfo } from './transcript/sample.ts';

const rows = ['   if (\x1b[31m三\x1b[39m) {', '     go(src/a.ts:2).  ', '   }'];
const surface = screenSurface(rows);
const cell = (x, row) => ({ index: 0, row, x });

/** Selects from the first row that holds `from` to the last. */
function copied(entries, from, width, depth) {
  const stored = entries.map((entry, seq) => ({ seq, entry }));
  const transcript = new Transcript({ toolInfo, before: (seq) => (seq === undefined ? stored : []) });
  const shown = transcript.rows({
    width,
    height: 500,
    theme: createTheme('dark', depth, true),
    expanded: true,
    now: 0,
  });
  const first = transcript.drawn[shown.findIndex((row) => stripStyles(row).includes(from))];
  const selection = { anchor: { ...first, x: 0 }, head: { ...transcript.drawn.at(-1), x: width } };
  return selectedText({ ...selection, surface: transcriptSurface(transcript) });
}

test('a drag in either direction copies plain text without the shared margin', () => {
  const [first, last] = [cell(0, 0), cell(30, 2)];
  expect(selectedText({ surface, anchor: first, head: last })).toBe('if (三) {\n  go(src/a.ts:2).\n}');
  expect(selectedText({ surface, anchor: last, head: first })).toBe('if (三) {\n  go(src/a.ts:2).\n}');
});

test('only the selected columns are marked and copied', () => {
  const selection = { surface, anchor: cell(5, 1), head: cell(6, 1) };
  expect(selectedText(selection)).toBe('go');
  expect(rows.map((row, y) => highlight(row, cell(0, y), selection))).toEqual([
    rows[0],
    '     \x1b[7mgo\x1b[27m(src/a.ts:2).  ',
    rows[2],
  ]);
});

test('a path is one word, and a line is all of it', () => {
  expect(selectedText(wordAt(surface, cell(12, 1)))).toBe('src/a.ts:2');
  expect(wordAt(surface, cell(1, 1))).toBeUndefined();
  expect(selectedText(lineAt(surface, cell(12, 1)))).toBe('go(src/a.ts:2).');
});

const CODE = `start --flag=${'value  '.repeat(12)}end\n\n    deeper(三四五六七八九十${'三'.repeat(30)})\n\tcc -o a a.c`;
const PROSE = `start ${'many words '.repeat(12)}https://example.com/${'a'.repeat(90)} ${'没有空格的句子'.repeat(9)}`;
const diff = {
  path: 'a',
  status: 'added',
  added: 4,
  removed: 0,
  hunks: [{ oldStart: 0, newStart: 1, lines: CODE.split('\n').map((line) => `+${line}`) }],
};

test.each([
  ['a code block', [answer(`\`\`\`sh\n${CODE}\n\`\`\``)], CODE],
  ['a paragraph', [answer(PROSE)], PROSE],
  ['a numbered list', [answer(`1. ${PROSE}\n2. next`)], `1. ${PROSE}\n2. next`],
  ['a prompt', [userMessage(`${PROSE}\n  indented`)], `${PROSE}\n  indented`],
  ["a command's output", batch({ name: 'bash', display: { kind: 'output', text: CODE } }), CODE],
  ['a diff', batch({ name: 'write', display: { kind: 'diff', files: [diff] } }), CODE],
])('%s is copied as it was written, at any width', (_, entries, text) => {
  for (const depth of [0, 24])
    for (let width = 30; width < 100; width += 7) expect(copied(entries, 'start', width, depth)).toBe(text);
});
