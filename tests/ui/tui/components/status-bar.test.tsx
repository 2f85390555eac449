import { expect, test } from 'vitest';
import { widthOf } from '../../../../ui/text/width.ts';
import { StatusBar } from '../../../../ui/tui/components/status-bar.tsx';
import { mount } from '../../../support/ink.tsx';

/** The bar, in `width` columns between its margins. */
function draw(shown, width) {
  const view = mount(<StatusBar status={shown} />, width + 2);
  const line = view.raw().slice(1);
  view.unmount();
  return line;
}

const status = {
  mode: 'manual',
  folder: '~/code/shop',
  branch: 'main',
  provider: 'anthropic',
  model: 'sonnet',
  effort: 'high',
  totals: { input: 12_400, output: 310, cached: 0, cost: 0.04, context: 12_000 },
  badges: [],
  window: 200_000,
};

test('a narrowing status bar drops the least useful part first', () => {
  const lines = [100, 85, 78, 60, 48, 40, 20, 8].map((width) => draw(status, width));
  expect(lines.join('\n')).toMatchSnapshot();
});

test('at any width it fits, and starts with the mode', () => {
  const awkward = { ...status, folder: `/${'長い名前/'.repeat(20)}店`, branch: 'x\x1b[2J'.repeat(40) };
  for (let width = 6; width < 140; width += 3) {
    const line = draw(awkward, width);
    expect(widthOf(line)).toBeLessThanOrEqual(width);
    expect(line).toMatch(/^manual[^\x1b]*$/);
  }
});
