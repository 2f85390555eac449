import { expect, test } from 'vitest';
import { widthOf } from '../../../../ui/text/width.ts';
import { Composer } from '../../../../ui/tui/composer/composer.tsx';
import { createDraft } from '../../../../ui/tui/composer/draft.ts';
import { ChoicePicker } from '../../../../ui/tui/dialogs/choice-picker.tsx';
import { KeysHelp } from '../../../../ui/tui/dialogs/keys-help.tsx';
import { QuestionDialog } from '../../../../ui/tui/dialogs/question-dialog.tsx';
import { Viewer } from '../../../../ui/tui/dialogs/viewer.tsx';
import { mount } from '../../../support/ink.tsx';

const numbered = (word, length) => Array.from({ length }, (_, n) => `${word} ${n}`);
const ignore = () => {};

test('the viewer goes file by file, side by side on a wide screen', () => {
  const file = (path, length) => {
    const lines = [...numbered('-old', length), ...numbered('+new', length)];
    return { path, status: 'modified', added: length, removed: length, hunks: [{ oldStart: 1, newStart: 1, lines }] };
  };
  const display = { kind: 'diff', files: [file('a.txt', 30), file('b.txt', 1), file('c.txt', 1)] };
  const view = mount(<Viewer title="Changes" display={display} height={14} onClose={ignore} />, 130);
  expect(view.text()).toMatch(/old 0 .* new 0/);
  const headings = ['right', 'right', 'right', 'left', 'left'].map((key) => {
    view.press(key);
    return /· (\w)\.txt/.exec(view.rows()[0])?.[1];
  });
  expect(headings.join('')).toBe('bccba');
  expect(view.rows()).toHaveLength(14);
});

test.each([60, 120])(
  'at %i columns a preview follows the selection, scrolls, and shows its failure',
  async (columns) => {
    const items = [
      { label: 'long', command: '/a', preview: async () => ({ kind: 'output', text: numbered('row', 40).join('\n') }) },
      { label: 'broken', command: '/b', preview: () => Promise.reject(new Error('The blob is missing.')) },
    ];
    const view = mount(
      <ChoicePicker choices={{ title: 'Go back', items }} maxHeight={14} onPick={ignore} onClose={ignore} />,
      columns,
    );
    await expect.poll(view.text).toContain('row 0');
    view.press('ctrl+end');
    expect(view.text()).toContain('row 39');
    view.press('down');
    await expect.poll(view.text).toContain('The blob is missing.');
    expect(view.rows()).toHaveLength(14);
  },
);

test.each([80, 120])(
  'at %i columns a short list keeps its labels whole, and takes only the rows that it needs',
  async (columns) => {
    const label = 'multiply each price by the quantity of its item';
    const preview = () => ({ kind: 'output', text: 'one line' });
    const items = [label, 'hello'].map((text) => ({ label: text, hint: '2 changes since', command: '/a', preview }));
    const view = mount(
      <ChoicePicker choices={{ title: 'Go back', items }} maxHeight={39} onPick={ignore} onClose={ignore} />,
      columns,
    );
    await expect.poll(view.text).toContain('one line');
    expect(view.text()).toContain(`${label}  2 changes since`);
    expect(view.rows()).toHaveLength(10);
  },
);

function composer(props, columns) {
  const history = { recent: () => [], search: () => [] };
  const given = { draft: createDraft(), maxHeight: 10, commands: [], history, listFiles: async () => [], ...props };
  return mount(<Composer {...given} />, columns);
}

test.each([
  [60, '/everything:args-prompt …'],
  [120, '/everything:args-prompt <city> [state]'],
])('at %i columns the descriptions of commands line up, and no argument is cut in half', (columns, shown) => {
  const commands = [
    { name: 'new', description: 'Start another session' },
    { name: 'everything:args-prompt', args: '<city> [state]', description: 'Start with the weather in a city' },
  ];
  const view = composer({ commands }, columns);
  view.press('/');
  const [first, second] = view.rows();
  expect(second).toContain(`${shown}  Start`);
  expect(first.indexOf('Start')).toBe(second.indexOf('Start'));
});

test('the first files of a large project are offered while the rest are listed', async () => {
  const early = numbered('early', 2000);
  let finish = ignore;
  const listFiles = (onFile) =>
    new Promise((resolve) => {
      for (const file of early) onFile(file);
      finish = () => resolve([...early, 'e1999']);
    });
  const view = composer({ listFiles }, 80);
  view.press(...'@e1999');
  await expect.poll(view.text).toMatch(/Listing files…\n.*early 1999/);
  finish();
  await expect.poll(view.text).toContain('▸ e1999');
  expect(view.text()).not.toContain('Listing');
});

const CROWDED = {
  kind: 'permission',
  title: 'Run this command?',
  reason: numbered('because', 20).join(' '),
  cautions: numbered('It is risky in way', 6),
  rules: numbered('program', 12).map((program) => `bash(${program} *)`),
  preview: { kind: 'command', command: numbered('step', 20).join('\n') },
};

test.each([8, 13, 22])('a crowded question keeps to %i rows, and all of it can be read', (maxHeight) => {
  const view = mount(<QuestionDialog question={CROWDED} maxHeight={maxHeight} onAnswer={ignore} />, 60);
  let seen = '';
  for (const key of [...Array(30).fill('pagedown'), ...Array(5).fill('down')]) {
    expect(view.rows().map(widthOf)).toEqual(Array(maxHeight).fill(59));
    seen += view.text();
    view.press(key);
  }
  for (const part of [...numbered('step', 20), ...CROWDED.cautions, 'because 19', 'program 0 *', '11 *', 'n  No'])
    expect(seen).toContain(part);
});

test('a sentence typed at a question that is ready decides nothing', () => {
  const answers = [];
  const view = mount(
    <QuestionDialog question={CROWDED} maxHeight={22} onAnswer={(answer) => answers.push(answer)} />,
    60,
  );
  view.press(...'why', 'enter');
  expect(answers).toEqual([]);
  view.press('escape');
  expect(answers).toEqual([{ choice: 'no' }]);
});

test.each([40, 80, 120])('at %i columns the keys keep to their rows, and scroll to the last one', (columns) => {
  const view = mount(<KeysHelp height={12} onClose={ignore} />, columns);
  expect(view.rows()[1]).toContain('enter');
  expect(view.text()).not.toContain('Side by side');
  view.press('ctrl+end');
  expect(view.text()).toContain('Side by side');
  expect(view.rows().map(widthOf)).toEqual(Array(12).fill(columns - 1));
});
