import fc from 'fast-check';
import { expect, test } from 'vitest';
import { widthOf } from '../../../../ui/text/width.ts';
import { Dialog } from '../../../../ui/tui/components/dialog.tsx';
import { Label } from '../../../../ui/tui/components/label.tsx';
import { mount } from '../../../support/ink.tsx';

test('a dialog is a rectangle whatever it holds', () => {
  const words = fc
    .array(fc.constantFrom('word ', '三', '👩‍💻'), { minLength: 1, maxLength: 60, size: 'max' })
    .map((all) => all.join(''));
  fc.assert(
    fc.property(words, words, words, fc.integer({ min: 30, max: 140 }), (title, hint, line, columns) => {
      const dialog = (
        <Dialog title={title} corner="1 of 2" hints={[hint, 'esc no']} position="1–9 of 99">
          <Label>{line}</Label>
        </Dialog>
      );
      const view = mount(dialog, columns, 24);
      expect(view.rows().map(widthOf)).toEqual(Array(3).fill(columns - 1));
      expect(view.text()).toMatch(/^ ╭ .* 1 of 2 ╮\n │ .*│\n ╰ .* 1–9 of 99 ╯$/);
      view.unmount();
    }),
    { seed: 7, numRuns: 40 },
  );
});

test('hints that do not fit are left out whole', () => {
  const view = mount(<Dialog title="Pick" hints={['enter choose', '', 'esc close', 'tab more']} />, 34);
  expect(view.rows().at(-1)).toBe(' ╰ enter choose · esc close ────╯');
});

test.each([
  [4, '\x1b[36m'],
  [8, '\x1b[38;5;80m'],
  [24, '\x1b[38;2;95;201;192m'],
  [0, ''],
])('with %i bits of colour the border is drawn as the theme says', (depth, code) => {
  expect(
    mount(<Dialog title="Pick" />, 30, depth)
      .raw()
      .split('╭')[0],
  ).toBe(` ${code}`);
});
