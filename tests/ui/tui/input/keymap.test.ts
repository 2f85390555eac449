import { expect, test } from 'vitest';
import { createKeymap } from '../../../../ui/tui/input/keymap.ts';

const key = (name) => ({ type: 'key', name });

test('a setting replaces the keys of an action, however they are spelled', () => {
  const keymap = createKeymap({ sessions: ['Shift+Ctrl+P', 'F2'], scrollUp: 'alt+PgUp' });
  expect(['ctrl+shift+p', 'f2', 'ctrl+s'].map((name) => keymap.is(key(name), 'sessions'))).toEqual([true, true, false]);
  expect(keymap.label('scrollUp')).toBe('alt+pgup');
  expect(keymap.problems).toEqual([]);
});

test('a key given to one action leaves the action that had it', () => {
  const keymap = createKeymap({ send: 'ctrl+j' });
  expect(keymap.is(key('ctrl+j'), 'newline')).toBe(false);
  expect(keymap.is(key('alt+enter'), 'newline')).toBe(true);
});

test('a typed character can be a key, and a pasted one cannot', () => {
  expect(createKeymap().is({ type: 'text', text: '?' }, 'help')).toBe(true);
  expect(createKeymap().is({ type: 'paste', text: '?' }, 'help')).toBe(false);
});

test('an unknown action or key is reported with the valid ones, and the default stays', () => {
  const keymap = createKeymap({ sesions: 'ctrl+p', expand: 'hyper+o' });
  expect(keymap.problems).toEqual([
    expect.stringMatching(/keys\.sesions .*sessions/),
    expect.stringMatching(/keys\.expand: "hyper\+o" .*pageup/),
  ]);
  expect(keymap.is(key('ctrl+o'), 'expand')).toBe(true);
});
