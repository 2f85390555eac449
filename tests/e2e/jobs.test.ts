import { expect, test } from 'vitest';
import { hasPid, inTerminal, isRunning, job, start } from '../features/jobs/rig.ts';
import { project } from '../support/project.ts';
import { openScreen } from '../support/screen.ts';

test('/jobs shows live output, takes input that is not stored, and stops a job', async () => {
  const p = await project();
  const login = 'read -sp "Password: " word; echo; echo "signed in"; exec sleep 300';
  p.model.script = [
    start('echo "port in use"; exit 7'),
    job(1, 'output', { wait: 60 }),
    inTerminal(login),
    job(2, 'output', { until: 'Password' }),
    'Over to you.',
  ];
  const screen = await openScreen(p, ['--mode', 'auto', 'start them'], { rows: 14 });
  await screen.see('Over to you');
  screen.send('/jobs');
  await screen.see('i type');
  expect(screen.lines().slice(0, -1).join('\n')).toMatchSnapshot();
  screen.key('i');
  await screen.see('typing into job 2');
  screen.send('hunter-x-two');
  await screen.see(/^ signed in/m);
  screen.key('escape', 'x');
  await screen.see(/⊘ 2 .* stopped/);
  screen.key('up');
  await screen.see(/^ port in use/m);
  screen.key('escape');
  await screen.see('Job 2 was stopped');
  expect(p.sh('grep -rl hunter-x ~ || true')).toBe('');
});

test('Ctrl+B moves the cursor in a draft, and on an empty one makes the running command a job', async () => {
  const p = await project();
  p.model.script = [start('echo $$ > ../pid; exec sleep 300', {}), 'Carrying on.'];
  const screen = await openScreen(p, ['--mode', 'auto', 'start it']);
  await hasPid(p);
  screen.key('a', 'c', 'ctrl+b', 'b');
  await screen.see('› abc');
  expect(screen.status()).not.toContain('job');
  screen.key('ctrl+c', 'ctrl+b');
  await screen.see(/Carrying on[\s\S]*1 job/);
  expect(isRunning(p)).toBe(true);
});
