import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { Jobs } from '../../../src/features/jobs/jobs.ts';
import { openWorkspace } from '../../../src/platform/workspace.ts';
import { project } from '../../support/project.ts';
import { tempDir } from '../../support/temp.ts';

const start = (command) => ({ calls: [['bash', { command, background: true }]] });
const job = (id, action) => ({ calls: [['job', { id, action }]] });
const SERVER = 'sleep 300 & echo $! > ../pid; echo listening';

/** A zombie that nothing has reaped yet is not running. */
function isRunning(p) {
  const command = `ps -o stat= -p ${p.read('../pid').trim()} || true`;
  return /^\s*[^Z\s]/.test(execFileSync('sh', ['-c', command], { encoding: 'utf8' }));
}

const oncePid = (p, reply) => async () => {
  await expect.poll(() => p.has('../pid') && p.read('../pid')).toMatch(/\d/);
  return reply;
};

test('a job outlives its turn, shows in the status bar, gives its output once, and can be stopped', async () => {
  const p = await project();
  const chat = p.open({ mode: 'manual', attended: true }).start();
  const first = await p.talk(chat, [start(SERVER), oncePid(p, 'Started.')], { answer: () => ({ choice: 'yes' }) });
  expect(first.of('approval')[0].question.cautions.join()).toContain('Undo cannot tell');
  expect([chat.status.badges, isRunning(p)]).toEqual([['1 job'], true]);
  const second = await p.talk(chat, [job(1, 'output'), job('1', 'stop'), job('7', 'output')]);
  const texts = [...first.results, ...second.results].map((result) => result.text);
  expect(texts.slice(0, 3).join().split('listening')).toHaveLength(2);
  expect(texts.slice(2)).toEqual([expect.stringContaining('was stopped'), expect.stringContaining('no job 7')]);
  expect([chat.status.badges, isRunning(p)]).toEqual([[], false]);
});

test('jobs end when Cairn does', async () => {
  const p = await project();
  expect((await p.turn([start(SERVER), oncePid(p, 'Started.')])).code).toBe(0);
  expect(isRunning(p)).toBe(false);
});

test('the output and the number of jobs are bounded', async () => {
  const jobs = new Jobs(openWorkspace({ root: tempDir(), env: { PATH: process.env.PATH } }), () => {});
  const flood = jobs.start('seq 200000; exit 3');
  await flood.ended;
  const output = flood.takeOutput();
  expect([output.length < 21_000, output.endsWith('200000\n'), flood.outcome.exitCode]).toEqual([true, true, 3]);
  for (let count = 0; count < 8; count++) jobs.start('sleep 300');
  expect(() => jobs.start('true')).toThrow('limit');
  await jobs.stopAll();
  expect(jobs.running).toEqual([]);
});

test('without the job tool, bash starts no job', async () => {
  const p = await project();
  const { results } = await p.talk(p.open({ mode: 'auto', agent: 'lean' }).start(), [start('touch made')]);
  expect([results[0].ok, p.has('made')]).toEqual([false, false]);
});
