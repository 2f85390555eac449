import { expect, test } from 'vitest';
import { asked } from '../support/dialog.ts';
import { bash, held, write } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { openScreen } from '../support/screen.ts';

const requested = (p, count) => expect.poll(() => p.model.requests.length).toBe(count);

async function pick(s, words) {
  s.key('ctrl+s');
  await s.see('Sessions ·');
  s.send(words);
  await s.lose('Sessions ·');
}

test('a turn goes on out of sight, and its session keeps its draft and its mode', async () => {
  const p = await project();
  const slow = held(write('first.txt', 'x\n'));
  p.model.script = [slow, 'Second answered.', 'First answered.'];
  const s = await openScreen(p, ['--mode', 'edits', 'first task']);
  await requested(p, 1);
  s.send('/new\rsecond task');
  await s.see('Second answered.');
  expect(s.status()).toContain('1 running');
  s.key('shift+tab');
  s.type('half a thought');
  s.key('ctrl+s');
  await s.see(/⠹ first task +running/);
  s.key('escape');
  slow.release();
  await expect.poll(s.status).toContain('1 done');
  expect([p.read('first.txt'), s.text().includes('First answered')]).toEqual(['x\n', false]);
  // A session with nothing running is free for another Cairn.
  const { sessions } = p.open();
  const first = sessions.list({}).find(({ title }) => title === 'first task');
  await expect.poll(() => sessions.inUse(first.id)).toBe(false);

  await pick(s, 'first');
  await s.see('First answered.');
  expect(s.text()).not.toContain('half a thought');
  expect(s.status()).toMatch(/^ edits(?!.*done)/);
  await pick(s, 'second');
  await s.see('› half a thought');
  expect(s.status()).toMatch(/^ manual/);
});

test('keys that follow the choice of a session go to it, and not into the draft that is left', async () => {
  const p = await project();
  p.model.script = ['First answered.', 'Second answered.'];
  const s = await openScreen(p, ['first task']);
  await s.see('First answered.');
  s.send('/new\rsecond task');
  await s.see('Second answered.');
  s.type('half a thought');
  s.key('ctrl+s');
  await s.see('Sessions ·');
  s.type('\x1b[B\rgo on');
  await s.see(/First answered.*› go on/s);
  await pick(s, 'second');
  await s.see(/› half a thought$/m);
});

test('a question out of sight notifies, takes no keys, and is answered once its session is opened', async () => {
  const p = await project();
  const slow = held(bash('touch asked'));
  p.model.script = [slow];
  const s = await openScreen(p, ['first task']);
  await requested(p, 1);
  s.send('/new');
  await s.see('Started a new session');
  slow.release();
  await expect.poll(s.status).toMatch(/1 waiting.*first task: Waiting for your answer/);
  s.type('y');
  await s.see('› y');
  s.key('backspace', 'ctrl+s');
  await s.see(/◆ first task +touch asked\? +waiting/);
  await s.see(/○ bash +touch asked\n/);
  expect(p.has('asked')).toBe(false);
  s.key('enter');
  await asked(s, 'Run this command?');
  s.key('y');
  await expect.poll(() => p.has('asked')).toBe(true);
});

test('quitting asks first while another session works', async () => {
  const p = await project();
  p.model.script = [{ text: 'Thinking it over', hang: true }];
  const s = await openScreen(p, ['first task']);
  await s.see('Thinking it over');
  s.send('/new');
  await expect.poll(s.status).toContain('1 running');
  s.key('ctrl+d');
  await s.see('Quit, and stop 1 other session?');
  expect(s.lines().slice(-5, -1).join('\n')).toMatchSnapshot();
  s.key('n');
  await s.lose('Quit, and stop');
  s.send('/quit');
  await s.see('Quit, and stop');
  s.key('y');
  expect(await s.exited).toBe(0);
});

test('a fork during a turn leaves that turn running, and is titled by its own prompt', async () => {
  const p = await project();
  const slow = held('Original answered.');
  p.model.script = [slow, 'Fork answered.'];
  const s = await openScreen(p, ['first task']);
  await requested(p, 1);
  s.send('/fork --files');
  await s.see('The files cannot go back');
  s.send('/fork\ranother way');
  await s.see('Fork answered.');
  slow.release();
  await expect.poll(s.status).toContain('1 done');
  expect(
    p
      .open()
      .sessions.list({})
      .map(({ title }) => title)
      .sort(),
  ).toEqual(['another way', 'first task']);
});

test('a session is left while one of its commands is still running', async () => {
  const p = await project();
  const summary = held('A summary.');
  p.model.script = ['First answered.', summary, 'Second answered.'];
  const s = await openScreen(p, ['first task']);
  await s.see('First answered.');
  s.send('/compact');
  await requested(p, 2);
  s.send('/new\rsecond task');
  await s.see('Second answered.');
  expect(s.status()).toContain('1 running');
  summary.release();
  await expect.poll(s.status).not.toContain('running');
  expect(s.text()).not.toMatch(/compact/i);
});

test('a job stays with its session when the user moves on', async () => {
  const p = await project();
  p.model.script = [bash('until [ -e go ]; do sleep 0.05; done; touch went', { background: true }), 'Started it.'];
  const s = await openScreen(p, ['--yes', 'first task']);
  await s.see('Started it.');
  s.send('/fork');
  await s.see('Forked');
  s.key('ctrl+s');
  await s.see(/Sessions[\s\S]* 1 job +\d+ msgs/);
  p.write('go', '');
  await expect.poll(() => p.has('went')).toBe(true);
});

test('the picker names the worktree that a session works in', async () => {
  const p = await project({ git: true, files: { 'a.txt': 'a' } });
  await p.run(['-p', 'plain work']);
  await p.run(['-w', 'vite', '-p', 'upgrade it']);
  const s = await openScreen(p);
  s.key('ctrl+s');
  await s.see(/upgrade it +worktree vite +2 msgs/);
  await s.see(/plain work +2 msgs/);
});
