import { expect, test } from 'vitest';
import { asked, dialogOf } from '../support/dialog.ts';
import { bash } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { openScreen } from '../support/screen.ts';

test('undo and rewind list the files first, and rewind can take the files alone', async () => {
  const p = await project({ files: { 'a.txt': 'alpha\n', 'old.txt': 'old\n' } });
  p.model.script = [bash('echo omega > a.txt; seq 30 > new.txt; rm old.txt'), 'Changed.'];
  const s = await openScreen(p, ['--yes', 'change them']);
  await s.see('/undo');
  await s.lose('esc to stop');
  s.send('/undo');
  await asked(s, 'Undo “change them”?');
  expect(dialogOf(s)).toMatchSnapshot();
  s.key('n');
  await s.see('Nothing was done.');
  s.send('/rewind 0');
  await asked(s, 'Rewind, and');
  expect(dialogOf(s)).toMatchSnapshot();
  s.key('f');
  await s.see(/Changed\.[\s\S]*Restored 3 files/);
  expect([p.read('a.txt'), p.has('new.txt'), p.has('old.txt')]).toEqual(['alpha\n', false, true]);
});
