import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { slash } from '../../support/slash.ts';

const bash = (command) => ({ calls: [['bash', { command }]] });

async function edited(...commands) {
  const p = await project({ files: { 'a.txt': '1\n2\n3\n4\n5\n6\n7\n' } });
  const chat = p.open({ mode: 'auto' }).start();
  await p.talk(chat, commands.map(bash));
  return { p, chat };
}

test('one step is taken back alone, later changes to its file stay, and /undo brings it back', async () => {
  const { p, chat } = await edited('sed -i s/1/one/ a.txt; touch b.txt', 'sed -i s/7/seven/ a.txt');
  await slash(chat, '/checkpoints 1 revert');
  expect([p.read('a.txt'), p.has('b.txt')]).toEqual(['1\n2\n3\n4\n5\n6\nseven\n', false]);
  await expect(slash(chat, '/checkpoints 1 revert')).rejects.toThrow('already been taken back');
  await slash(chat, '/undo');
  expect([p.read('a.txt'), p.has('b.txt')]).toEqual(['one\n2\n3\n4\n5\n6\nseven\n', true]);
});

test('a step whose lines a later one changed is not reverted, and no file changes', async () => {
  const { p, chat } = await edited('sed -i s/1/one/ a.txt; touch b.txt', 'sed -i s/one/uno/ a.txt');
  await expect(slash(chat, '/checkpoints 1 revert')).rejects.toThrow('/checkpoints 1 revert --force');
  expect([p.read('a.txt').startsWith('uno'), p.has('b.txt')]).toEqual([true, true]);
});
