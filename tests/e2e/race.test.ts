import { expect, test } from 'vitest';
import { code, DOUBLING, playing, RIGHT, spec } from '../features/race/fixtures.ts';
import { asked, dialogOf } from '../support/dialog.ts';
import { project } from '../support/project.ts';
import { openScreen } from '../support/screen.ts';

test('a race is watched, its attempts are compared, and the user applies one', async () => {
  const p = await project({ files: DOUBLING, settings: { checks: { when: 'never' }, keys: { stopAttempt: 'k' } } });
  const models = playing(p, {
    lucky: [code('n+2'), spec([2, 4])],
    able: [code('n * 2'), spec([5, 10])],
    slow: { text: 'Hm', hang: true },
  });
  const s = await openScreen(p, [
    '--mode',
    'edits',
    '--race',
    '3',
    ...models.flatMap((model) => ['-m', model]),
    'double it',
  ]);
  await s.see(/finished.*\n.*finished.*\n.*slow +. thinking/);
  await s.see('k stop');
  s.key('1', 'x', '3', 'k');
  await asked(s, 'Cairn ranks the attempts');
  s.key('y');
  await s.see('Attempt 2 wins');
  expect(dialogOf(s)).toMatchSnapshot();
  expect(p.read('double.js')).not.toBe(RIGHT);

  s.key('enter');
  await s.see(/Attempt 2 of 3.*Answer of able/s);
  s.key('tab', 'left');
  await s.see(/Attempt 1 of 3.*n\+2/s);
  s.key('escape', 'escape');
  await s.see('Nothing was applied');
  s.send('/race');
  await s.see('a apply');
  s.key('a');
  await asked(s, 'Apply attempt 2 to the workspace?');
  s.key('y');
  await s.see(/Answer of able.*Applied 2 files/s);
  expect([p.read('double.js'), s.text().includes('Race ·')]).toEqual([RIGHT, false]);
});
