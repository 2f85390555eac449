import { expect, test } from 'vitest';
import { KEY, project } from '../../support/project.ts';
import { slash } from '../../support/slash.ts';

test('/review sends only the diff, within the window, and hands the review to the conversation', async () => {
  const files = {
    'make.sh': 'echo small-change $TEST_KEY > a.txt; echo hidden-$((6*7)) > b.secret; seq 9000 > big.txt',
  };
  const settings = { permissions: { deny: ['read(*.secret)'] } };
  const p = await project({ files, settings, provider: { contextWindow: 8000 } });
  const cairn = p.open({ mode: 'auto' });
  const chat = cairn.start();
  expect((await slash(chat, '/review')).notice).toContain('nothing to review');
  await p.talk(chat, [{ calls: [['bash', { command: 'sh make.sh' }]] }], { prompt: 'the-task' });

  const before = chat.status.totals;
  p.model.script = ['## Risks\nan-overflow'];
  const { display } = await slash(chat, '/review');
  expect(display.text).toMatch(/an-overflow[\s\S]*in full: `big\.txt`[\s\S]*deny rule.*`b\.secret`/);
  expect(p.sent()).toContain('+small-change');
  expect(p.sent()).not.toMatch(new RegExp(`the-task|hidden-42|"tools"|${KEY}`));
  expect(p.sent().length).toBeLessThan(8000 * 2);
  expect([chat.status.totals.input > before.input, chat.status.totals.context]).toEqual([true, before.context]);

  await p.talk(chat, []);
  expect(p.sent()).toContain('an-overflow');
});
