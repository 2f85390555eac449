import xterm from '@xterm/headless';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Painter } from '../../../ui/terminal/painter.ts';

const columns = 12;
const frame = (rows, more = {}) => ({ rows, columns, scrolling: rows.length - 1, ...more });
const tinted = (text, length) => `\x1b[44m${text.padEnd(length)}\x1b[49m`;

/** Every cell's character and colour, as a terminal shows them after these bytes. */
async function cells(bytes, rows) {
  const terminal = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  await new Promise((resolve) => terminal.write(bytes, resolve));
  const cell = (x, y) => terminal.buffer.active.getLine(y).getCell(x);
  return Array.from({ length: rows }, (_, y) =>
    Array.from(
      { length: columns },
      (_, x) => `${cell(x, y).getChars() || ' '}${cell(x, y).getFgColor()},${cell(x, y).getBgColor()}`,
    ).join(''),
  );
}

test('an unchanged frame writes nothing, and a longer row only its tail', () => {
  const painter = new Painter();
  painter.paint(frame(['first', 'hello']));
  expect(painter.paint(frame(['first', 'hello']))).toBe('');
  const bytes = painter.paint(frame(['first', 'hello you']));
  expect(bytes).toContain(' you');
  expect(bytes).not.toMatch(/first|hello/);
  expect(bytes).toMatch(/^\x1b\[\?2026h.*\x1b\[\?2026l$/);
});

test('rows that only moved are not sent again', () => {
  const painter = new Painter();
  painter.paint(frame(['ant', 'bee', 'cat', 'dog', 'eel', 'status']));
  const bytes = painter.paint(frame(['bee', 'cat', 'dog', 'eel', 'fox', 'status']));
  expect(bytes).toContain('fox');
  expect(bytes).not.toMatch(/bee|cat|dog|eel|status/);
});

test('the blank end of a tinted row is not spelt out', () => {
  expect(new Painter().paint(frame([tinted('a', 11)]))).not.toContain('  ');
});

test('the cursor is shown only where a frame asks for it', () => {
  const painter = new Painter();
  expect(painter.paint(frame(['a'], { cursor: { x: 1, y: 0 } }))).toContain('\x1b[1;2H\x1b[?25h');
  expect(painter.paint(frame(['a']))).toMatch(/^(?!.*\?25h).*\?25l/);
});

test('after any series of frames the screen shows exactly the last', async () => {
  const red = (text) => `\x1b[31m${text}\x1b[39m`;
  const texts = [
    '',
    'e',
    'e\u0301',
    'ab',
    'abc',
    red('ab'),
    `a${red('bc')}`,
    tinted('a', 11),
    tinted('ab', 12),
    tinted(red('abc'), 21),
    '三四',
    '三x',
    'full-of-text',
    'full-of-texT',
  ];
  const lines = fc.array(fc.constantFrom(...texts), { minLength: 14, maxLength: 14 });
  const views = fc.array(fc.record({ top: fc.nat(6), last: fc.constantFrom(...texts) }), { minLength: 2 });
  const property = fc.asyncProperty(lines, views, async (page, steps) => {
    const painter = new Painter();
    const frames = steps.map(({ top, last }) => [...page.slice(top, top + 7), last]);
    const painted = frames.map((rows) => painter.paint(frame(rows))).join('');
    expect(await cells(painted, 8)).toEqual(await cells(frames.at(-1).join('\r\n'), 8));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
