import { expect, test } from 'vitest';
import { TextField, useField } from '../../../../ui/tui/components/text-field.tsx';
import { useInputEvents } from '../../../../ui/tui/hooks/input.ts';
import { mount } from '../../../support/ink.tsx';

function open(props = {}, columns = 40) {
  let field: ReturnType<typeof useField>;
  function Form() {
    field = useField();
    useInputEvents(field.handle);
    return <TextField field={field} {...props} />;
  }
  return { ...mount(<Form />, columns), value: () => field.text };
}

test('the cursor and backspace move by whole characters, and typing goes in at the cursor', () => {
  const view = open({ placeholder: 'type here' });
  expect([view.text(), view.cursor().x]).toEqual(['type here', 0]);
  view.press(...'三👩‍💻e\u0301z', 'left', 'left');
  expect(view.cursor().x).toBe(4);
  view.press('A', '😀', 'right', 'backspace', 'ctrl+a', 'right', 'delete', '1');
  expect([view.value(), view.text(), view.cursor().x]).toEqual(['三1A😀z', '三1A😀z', 3]);
});

test('readline keys edit, and no other control key is inserted as a letter', () => {
  const view = open();
  view.press(...'one two', 'ctrl+w', 'ctrl+a', 'ctrl+y', ' ', 'ctrl+q', 'alt+x', 'f5', 'ctrl+e', 'x');
  expect(view.value()).toBe('two one x');
  view.press('ctrl+_');
  expect(view.value()).toBe('two one ');
});

test('a paste becomes one clean line, and is undone as one', () => {
  const view = open();
  view.press('>');
  view.paste('\na\x1b[2J\x03\tb\nc\n');
  expect(view.value()).toBe('>a b c');
  view.press('ctrl+_');
  expect(view.value()).toBe('>');
});

test('a long text scrolls sideways to keep the cursor in view', () => {
  const view = open({}, 10);
  view.paste('abcdefghijklmnop');
  expect([view.text(), view.cursor().x]).toEqual(['…ijklmnop', 9]);
  view.press('home', 'right');
  expect([view.text(), view.cursor().x]).toEqual(['abcdefghi…', 1]);
});

test('a masked field draws dots on both sides of the cursor', () => {
  const view = open({ masked: true });
  view.paste('secret');
  view.press('left', 'left', 'X');
  expect([view.value(), view.text(), view.cursor().x]).toEqual(['secrXet', '•••••••', 5]);
});

test('a huge paste is kept whole, and typing goes on at either end', () => {
  const view = open({}, 10);
  const huge = '三é'.repeat(100_000);
  view.paste(huge);
  view.press('a', 'b');
  expect(view.text()).toMatch(/^….*三éab$/);
  view.press('home', 'c');
  expect(view.value() === `c${huge}ab`).toBe(true);
});
