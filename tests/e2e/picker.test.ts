import { expect, test } from 'vitest';
import { userMessage } from '../../src/protocol/messages.ts';
import { project } from '../support/project.ts';
import { openScreen } from '../support/screen.ts';
import { shell } from '../support/slash.ts';

function save(cairn, prompt, answer, projectId = cairn.project.id) {
  const stored = cairn.sessions.draft(projectId, cairn.project.cwd);
  stored.append(userMessage(prompt));
  stored.append({ role: 'assistant', content: [{ type: 'text', text: answer }], stop: 'end' });
  stored.close();
  return stored.id;
}

test('the picker shows forks, outcomes and a preview, searches, and resumes', async () => {
  const p = await project();
  const cairn = p.open();
  save(cairn, 'paint the shed', 'Green.', 'another project');
  save(cairn, 'plan the garden', 'Tulips in spring.');
  const fork = cairn.sessions.open(cairn.sessions.fork(save(cairn, 'redo the kitchen', 'Use a blue tile.')).id);
  fork.update({ title: 'try oak', outcome: 'red', outcomeSource: 'bash_infer' });
  fork.close();
  cairn.project.db.run('UPDATE sessions SET updated_at = ? + rowid', Date.now() - 3.5 * 86_400_000);
  const s = await openScreen(p, ['--resume'], { columns: 110, rows: 15 });
  await s.see('Use a blue tile.');
  expect(s.lines().slice(0, -1).join('\n')).toMatchSnapshot();
  s.key('tab');
  await s.see('paint the shed');
  s.send('tulips');
  await s.lose('Sessions ·');
  await s.see('Tulips in spring.');
  expect(s.text()).not.toContain('blue tile');
});

test('a session is marked as proved only while its proof is the last word', async () => {
  const p = await project();
  const cairn = p.open();
  for (const [title, verdict, outcome] of [
    ['sound', 'proved', 'green'],
    ['doubtful', 'unproved', 'green'],
    ['undone', 'proved', 'unlabeled'],
    ['continued', 'proved', 'green'],
  ] as const) {
    const stored = cairn.sessions.open(save(cairn, title, 'Fixed.'));
    stored.append({ role: 'event', event: { type: 'proof', verdict, tests: ['a.test.js'] } });
    if (title === 'continued') stored.append(userMessage('and more'));
    stored.update({ outcome, outcomeSource: 'bash_infer' });
    stored.close();
  }
  const s = await openScreen(p, ['--resume'], { columns: 60, rows: 15 });
  await s.see(/✓ sound +proved/);
  expect(s.text().match(/proved/g)).toHaveLength(1);
});

test('a session is renamed, and deleted only after a y', async () => {
  const p = await project();
  const cairn = p.open();
  save(cairn, 'plan the garden', 'Tulips.');
  const titles = () => cairn.sessions.list({}).map(({ title }) => title);
  const s = await openScreen(p, ['--resume'], { columns: 60, rows: 15 });
  await s.see('plan the garden');
  s.key('ctrl+r', 'ctrl+u', 'enter');
  await s.see('A title cannot be empty');
  s.send('roses');
  s.key('ctrl+d', 'enter', 'n', 'ctrl+d');
  await s.see('Delete "roses"?');
  expect(titles()).toEqual(['roses']);
  s.key('y');
  await s.see('No sessions yet');
  expect(titles()).toEqual([]);
});

test('a session that is open in another process is offered as a fork', async () => {
  const p = await project();
  const cairn = p.open();
  const id = save(cairn, 'plan the garden', 'Tulips.');
  cairn.resume(id);
  const s = await openScreen(p, ['--resume']);
  await s.see('plan the garden');
  s.key('enter');
  await s.see('is open in another Cairn');
  s.key('y');
  await s.see(/Tulips[\s\S]*Working on a fork/);
  expect(cairn.sessions.list({}).map(({ parentId }) => parentId)).toEqual([id, null]);
});

test('a long list is read a page at a time, down to its oldest session', async () => {
  const p = await project();
  const cairn = p.open();
  cairn.project.db.transaction(() => {
    for (let number = 0; number < 450; number++) save(cairn, `task ${number}.`, 'Done.');
  });
  const s = await openScreen(p, ['--resume']);
  await s.see('1 of 200+');
  s.key(...Array(60).fill('pagedown'));
  await s.see(/› +task 0\.[^$]*450 of 450/);
});

test('a narrow screen previews under the list, and a resumed session shows the commands that the user ran', async () => {
  const p = await project();
  const cairn = p.open();
  const session = cairn.resume(save(cairn, 'plan the garden', 'Tulips.'));
  await shell(session, 'echo bulbs; exit 3');
  await session.close();
  const s = await openScreen(p, ['--resume']);
  await s.see(/plan the garden.*\n ┄+\n +▌ plan the garden\n\n +Tulips/);
  s.key('enter');
  await s.see(/Tulips\.\n\n ✗ shell +echo bulbs; exit 3 {2}exit 3.*\n +bulbs\n/);
});
