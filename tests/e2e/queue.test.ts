import { expect, test } from 'vitest';
import { asked } from '../support/dialog.ts';
import { call } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { openScreen } from '../support/screen.ts';

/** A turn whose first reply, a write, comes when `release` is called. */
async function duringTurn(...rest) {
  const p = await project();
  let release = () => {};
  const held = new Promise((resolve) => {
    release = () => resolve(call('write', { path: 'a.txt', content: 'a\n' }));
  });
  p.model.script = [() => held, ...rest];
  const s = await openScreen(p, ['--mode', 'edits', 'begin'], { rows: 40 });
  await expect.poll(() => p.model.requests.length).toBe(1);
  return { p, s, release };
}

test('queued lines wait for the turn, and each for the one before it', async () => {
  const { p, s, release } = await duringTurn('First over.', 'Second over.');
  s.send('steer this');
  await s.see('next step');
  s.type('!sleep 0.2; echo shell-$((6*7))\tafterwards please\t');
  await s.see(/afterwards +afterwards please/);
  expect(
    s
      .lines()
      .filter((line) => line.includes('↳'))
      .join('\n'),
  ).toMatchSnapshot();
  release();
  await s.see('Second over.');
  const has = (text) => p.model.requests.map(({ raw }) => raw.includes(text));
  expect([has('steer this'), has('afterwards please'), has('shell-42')]).toEqual([
    [false, true, true],
    [false, false, true],
    [false, false, true],
  ]);
});

test('a command that must wait is queued, and then asks as usual', async () => {
  const { p, s, release } = await duringTurn();
  s.send('/undo');
  await s.see(/afterwards +\/undo/);
  release();
  await asked(s, 'Undo “begin”?');
  expect(p.has('a.txt')).toBe(true);
  s.key('y');
  await expect.poll(() => p.has('a.txt')).toBe(false);
});

test('Up takes the queue back, and so does stopping the turn', async () => {
  const { p, s } = await duringTurn();
  s.type('later\t');
  await s.see('afterwards');
  s.key('up');
  await s.see('› later');
  s.type(' on\t');
  await s.see(/afterwards +later on/);
  s.key('escape');
  await s.see(/Interrupted[\s\S]*› later on/);
  expect(p.model.requests).toHaveLength(1);
});

test('the queue of a session out of sight is still sent', async () => {
  const { p, s, release } = await duringTurn('First over.');
  s.type('afterwards please\t');
  s.send('/new');
  await s.lose('afterwards');
  release();
  await expect.poll(() => p.sent()).toMatch(/First over.*afterwards please/);
});
