import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import type { Block } from '../../src/platform/document/document.ts';
import { type DocumentFormat, renderDocument } from '../../src/platform/document/render.ts';

const render = (format: DocumentFormat, blocks: Block[], title = 'title'): string =>
  [...renderDocument(format, { title, blocks, mask: (text) => text })].join('');

/** The page as a browser gets it. Markdown goes through a viewer that lets all HTML pass. */
const pageOf = (format: DocumentFormat, blocks: Block[], title?: string): string =>
  format === 'html' ? render(format, blocks, title) : marked.parse(render(format, blocks), { async: false });

const PIECES = [
  ...['<img src=x onerror=alert(1)>', '<img src=x onerror=alert(1) ', '<script>', '<code>', '</pre>', '</details>'],
  ...['[a](javascript:alert(1))', '<javascript:alert(1)>', '![a](https://example.invalid/a.png)', '[r]', '![r]'],
  ...['[r]: javascript:alert(1)', '[r]: https://example.invalid', '<!--', '"', '\\', '|', '&lt;', '\x1b[2J'],
  ...['`', '```', '~~~', '\n', '\n\n', '\r', '\t', '    ', '> ', '- ', '# ', 'word '],
];

function everyBlock(text: string): Block[] {
  const point = { label: text, x: 1, y: 0.5, low: 0.1, high: 0.9 };
  return [
    { kind: 'heading', level: 2, text },
    ...(['text', 'quote', 'markdown', 'code'] as const).map((kind) => ({ kind, text })),
    { kind: 'code', language: 'diff', text },
    { kind: 'table', header: [text], rows: [[text]], labels: 1 },
    { kind: 'details', summary: text, blocks: [{ kind: 'markdown', text }] },
    { kind: 'chart', chart: { x: { title: 'cost', format: String }, y: { title: 'rate' }, points: [point] } },
    { kind: 'heading', level: 1, text: 'The end' },
  ];
}

test.each(['md', 'html'] as const)('in %s, no text becomes an element, an image or a script link', (format) => {
  const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(texts, (text) => {
      const page = pageOf(format, everyBlock(text), text);
      expect(page).not.toMatch(/<img|<script|<!--|href="javascript/i);
      expect(page).not.toContain('\x1b');
      expect(page.match(/<\/details>/g)).toHaveLength(1);
      expect(page).toContain('<h1>The end</h1>');
    }),
    { seed: 19, numRuns: 500 },
  );
});

test.each(['md', 'html'] as const)('in %s, markup stays readable, and code and web links still work', (format) => {
  const text = 'Use `<b>` or [this](https://example.invalid/a).\n\nNot <img src=x>.';
  const page = pageOf(format, [{ kind: 'markdown', text }]);
  expect(page).toContain('<code>&lt;b&gt;</code> or <a href="https://example.invalid/a">this</a>');
  expect(page).toContain('Not &lt;img src=x&gt;.');
});

test('a chart in characters puts each point at its values, with its range', () => {
  const points = [
    { label: 'dear', x: 4, y: 1, low: 0.75, high: 1 },
    { label: 'cheap', x: 1, y: 0.5, low: 0.5, high: 0.5 },
  ];
  const chart = { x: { title: 'cost', format: (value: number) => `$${value}` }, y: { title: 'rate' }, points };
  const lines = render('md', [{ kind: 'chart', chart }]).split('\n');
  const row = (start: string): string => lines.find((line) => line.trimStart().startsWith(start)) ?? '';
  const [one, four] = [row('$0').indexOf('$1'), row('$0').indexOf('$4')];
  expect([row('100%')[four], row('75%')[four], row('50%')[one], row('25%')]).toEqual(['1', '┊', '2', ' 25% ┤']);
  expect(lines).toContain('1  dear: 100% (75% to 100%) at $4');
});
