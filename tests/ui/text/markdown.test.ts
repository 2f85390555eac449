import fc from 'fast-check';
import { expect, test } from 'vitest';
import { languagesLoaded, onLanguageLoaded } from '../../../ui/text/languages.ts';
import { MarkdownStream } from '../../../ui/text/markdown/stream.ts';
import { renderMarkdown } from '../../../ui/text/markdown.ts';
import { createTheme } from '../../../ui/text/theme.ts';
import { stripStyles, widthOf } from '../../../ui/text/width.ts';

const plain = createTheme('dark', 0);
const colour = createTheme('dark', 24);
const many = (line: (index: number) => string) => Array.from({ length: 40 }, (_, index) => line(index)).join('\n');
const LONG = {
  fence: `\`\`\`\n${many((n) => (n % 3 === 2 ? '' : `  line ${n}`))}`,
  list: many((n) => `${n + 1}. item ${n}\n   - inner`),
  'loose list': many((n) => `- item ${n}\n`),
  table: `| name | number |\n|---|---|\n${many((n) => `| x | ${n} |`)}`,
  paragraph: many((n) => `line ${n}`),
};

function streamed(text: string) {
  const stream = new MarkdownStream(40, plain);
  stream.append(text);
  return stream.lines();
}

test('a table wraps its cells, and becomes fields when its columns cannot fit', () => {
  const table = '| Name | Meaning |\n|---|---|\n| a long first cell | and a longer second cell |';
  expect(renderMarkdown(table, 26, plain)).toEqual([
    'Name          Meaning',
    '────────────  ────────────',
    'a long first  and a longer',
    'cell          second cell',
  ]);
  expect(renderMarkdown(table, 20, plain)).toEqual([
    'Name: a long first',
    '  cell',
    'Meaning: and a',
    '  longer second cell',
  ]);
});

test('HTML, generics, link definitions and tildes are shown as written', () => {
  const lines = ['<div>Array<string> & ~5 to ~6</div>', '', '[1]: https://example.com'];
  expect(renderMarkdown(lines.join('\n'), 60, colour).map(stripStyles)).toEqual(lines);
});

test('a loose task list shows each box once', () => {
  expect(renderMarkdown('- [x] a\n\n- [ ] b', 40, plain)).toEqual(['✓ a', '', '○ b']);
});

test('code is plain until its language arrives, and a listener hears when it does', async () => {
  let heard = 0;
  const stop = onLanguageLoaded(() => heard++);
  const draw = () => renderMarkdown('```py\nreturn "<a>"\n```', 40, colour);
  expect(draw()).toEqual(['  return "<a>"']);
  await languagesLoaded();
  stop();
  expect(heard).toBe(1);
  expect(draw()).toEqual([`  ${colour.keyword('return')} ${colour.string('"<a>"')}`]);
});

test('quotes nested thousands deep still draw', () => {
  expect(renderMarkdown(`${'>'.repeat(5000)} deep`, 60, plain).join('')).toContain('deep');
});

test.each([
  ['a **bo', ['a bo']],
  ['a **', ['a']],
  ['a **b*', ['a b']],
  ['see [docs](https://exa', ['see docs']],
  ['a\n-', ['a']],
  ['a\n\n```t', ['a']],
  ['```\ncode\n``', ['  code']],
  ['a\n\n| x | y |\n|--', ['a']],
])('the half-written %j shows no stray marks', (text, lines) => {
  expect(streamed(text).map((line) => line.trimEnd())).toEqual(lines);
});

test.each(Object.entries(LONG))('a long open %s looks as it will when it closes', (_name, text) => {
  const stream = new MarkdownStream(40, plain);
  for (const piece of `${text}\n`.match(/.{1,5}/gs) ?? []) stream.append(piece);
  expect(stream.lines()).toEqual(renderMarkdown(text, 40, plain));
});

test('streamed markdown ends as it is drawn whole, and no frame is wider than the screen', () => {
  const piece = fc.constantFrom(
    ...[
      '# Title',
      'some **bold** and `code` 日本語 👨‍👩‍👧',
      '- a',
      '  - b',
      '1. c',
      '> quote',
      '---',
      '===',
      '```',
      '',
      '',
    ],
    ...['    indented', '| a | b |', '|---|---|', '- [ ] task', 'a\tb\r', '\x1b[31mred', '[x]: y', 'x'.repeat(90)],
    ...Object.values(LONG),
  );
  const sizes = fc.integer({ min: 3, max: 120 });
  fc.assert(
    fc.property(fc.array(piece), sizes, sizes, (pieces, width, step) => {
      const text = pieces.join('\n');
      const stream = new MarkdownStream(width, colour);
      for (let start = 0; start < text.length; start += step) {
        stream.append(text.slice(start, start + step));
        if (start % 5 === 0) expect(stream.lines().filter((line) => widthOf(line) > width)).toEqual([]);
      }
      expect(stream.finish()).toEqual(renderMarkdown(text, width, colour));
    }),
    { seed: 1, numRuns: 150 },
  );
});
