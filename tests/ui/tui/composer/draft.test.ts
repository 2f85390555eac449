import { expect, test } from 'vitest';
import { expandChips, imageChip, pasteChip, restoreImages } from '../../../../ui/tui/composer/chips.ts';
import { createDraft } from '../../../../ui/tui/composer/draft.ts';
import { edit } from '../../../../ui/tui/input/editor.ts';

const LOG = Array.from({ length: 40 }, (_, line) => `\tline ${line} costs $&`).join('\n');
const image = (data) => ({ type: 'image', mediaType: 'image/png', data });
const press = (draft, name) => draft.setState({ editor: edit(draft.getState().editor, { type: 'key', name }) });

test('a cleared draft comes back with undo, chips and all', () => {
  const draft = createDraft();
  draft.getState().put('see ');
  draft.getState().addChip(pasteChip(LOG));
  draft.getState().clear();
  expect(draft.getState().isEmpty()).toBe(true);
  press(draft, 'ctrl+_');
  expect(draft.getState().take()).toEqual({ text: `see ${LOG}`, images: [], pastes: [[4, 4 + LOG.length]] });
  expect(draft.getState().isEmpty()).toBe(true);
});

test('an image whose chip was erased is not sent', () => {
  const draft = createDraft();
  for (const data of ['kept', 'erased']) draft.getState().addChip(imageChip(image(data), draft.getState().chips));
  press(draft, 'backspace');
  expect(draft.getState().take()).toEqual({ text: '[Image 1]', images: [image('kept')] });
});

test('a message that is put back keeps its image, and what was being typed', () => {
  const draft = createDraft();
  draft.getState().put('later');
  draft.getState().put('look at [Image 1] first', [image('a')]);
  expect(draft.getState().take()).toEqual({ text: 'look at [Image 1] first\nlater', images: [image('a')] });
});

test('an image survives a trip through an outside editor', () => {
  const draft = createDraft();
  draft.getState().put('this', [image('a')]);
  const { editor, chips } = draft.getState();
  expect(restoreImages(expandChips(editor.text, chips), chips)).toBe(editor.text);
});

test('a paste that was cut can be yanked into the next message', () => {
  const draft = createDraft();
  draft.getState().addChip(pasteChip(LOG));
  press(draft, 'ctrl+u');
  draft.getState().take();
  press(draft, 'ctrl+y');
  expect(draft.getState().take().text).toBe(LOG);
});
