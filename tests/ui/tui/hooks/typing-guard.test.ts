import { expect, test } from 'vitest';
import { KeyWatch, PAUSE_MS } from '../../../../ui/tui/hooks/typing-guard.ts';

const typed = (text) => ({ type: 'text', text });

test('each key starts the pause again, and the mouse does not', () => {
  const watch = new KeyWatch();
  expect(watch.remaining(0)).toBe(0);
  watch.see(typed('a'), 0, undefined);
  watch.see({ type: 'paste', text: 'b' }, 500, undefined);
  watch.see({ type: 'mouse', action: 'wheel-up', x: 0, y: 0 }, 550, undefined);
  expect([watch.remaining(600), watch.remaining(500 + PAUSE_MS)]).toEqual([PAUSE_MS - 100, 0]);
});

test('a key that answered is dropped for as long as it is held', () => {
  const watch = new KeyWatch();
  expect(watch.see(typed('y'), 0, 'first')).toBe(false);
  for (let now = 600; now < 3000; now += 30) expect(watch.see(typed('y'), now, undefined)).toBe(true);
  expect(watch.see(typed('y'), 3000 + PAUSE_MS, 'second')).toBe(false);
});

test('repeats within one dialog, other keys and Ctrl+C all get through', () => {
  const watch = new KeyWatch();
  const [down, interrupt] = ['down', 'ctrl+c'].map((name) => ({ type: 'key', name }));
  const seen = [
    [down, 'first'],
    [down, 'first'],
    [interrupt, 'first'],
    [interrupt, undefined],
    [typed('y'), 'second'],
    [typed('o'), undefined],
    [typed('o'), undefined],
  ].map(([event, answering], now) => watch.see(event, now, answering));
  expect(seen).not.toContain(true);
});
