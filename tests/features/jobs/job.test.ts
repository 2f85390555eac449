import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { KEY, project } from '../../support/project.ts';
import { canSandbox } from '../../support/sandbox.ts';
import { call, hasPid, isRunning, job, oncePid, start } from './rig.ts';

const SERVER = 'sleep 300 & echo $! > ../pid; echo listening';
const AWAIT_GO = 'until [ -e ../go ]; do sleep 0.05; done';

async function open(options = {}, made = {}) {
  const p = await project(made);
  return { p, chat: p.open({ mode: 'auto', ...options }).start() };
}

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
  const { code, err } = await p.turn([start(SERVER), oncePid(p, 'Started.')]);
  expect([code, err]).toEqual([0, expect.stringContaining('Job 1 has not ended, and stops with Cairn')]);
  expect(isRunning(p)).toBe(false);
});

test('long output is saved, and the number of jobs is bounded', async () => {
  const { p, chat } = await open();
  const flood = [start('sleep 0.6; seq 200000; exit 3'), job(1, 'output', { wait: 60 })];
  const text = (await p.talk(chat, flood)).results.map((result) => result.text).join('\n');
  expect(text).toMatch(/200000\n\[Job 1 ended with exit code 3\]/);
  expect([text.length < 33_000, / in (\/\S+\.txt)/.test(text)]).toEqual([true, true]);
  const { jobs } = chat.features.jobs;
  for (let count = 0; count < 8; count++) jobs.start('sleep 300', p.dir);
  expect(() => jobs.start('true', p.dir)).toThrow('limit');
});

test('until finds what the start has shown, never what an earlier read has, and says when it fails', async () => {
  const { p, chat } = await open();
  const { results } = await p.talk(chat, [
    start(`echo 'built (ok)'; printf '%040d!' 0; sleep 300`),
    job(1, 'output', { until: 'built (ok' }),
    job(1, 'output', { until: 'built', wait: 0.2 }),
    call('job', { action: 'list' }),
    start(`printf '%040d!' 0; sleep 300`),
    job(2, 'output', { until: '^(0+)+$' }),
    call('KillShell', { shell_id: '1' }),
  ]);
  expect(results.map(({ text }) => text).slice(1)).toEqual([
    expect.stringMatching(/\[Job 1 is running\]$/),
    '[Job 1 is running; the pattern has not appeared]',
    expect.stringMatching(/^Job 1 is running: echo/),
    expect.any(String),
    expect.stringContaining('too long to match'),
    '[Job 1 was stopped]',
  ]);
});

test('the model and the user hear once of a job that fails, with keys masked', async () => {
  const { p, chat } = await open();
  const notices = [];
  chat.subscribe((event) => event.type === 'notice' && notices.push(event.text));
  await p.talk(chat, [
    start(`${AWAIT_GO}; echo "bad $TEST_KEY"; exit 7`),
    start('exit 8'),
    job(2, 'output', { wait: 60 }),
  ]);
  p.write('../go', '');
  await expect.poll(() => notices.join()).toContain('Job 1 ended with exit code 7');
  await p.talk(chat, []);
  expect(p.sent()).toContain('Its output ends:\\nbad [masked key]');
  expect([p.sent().split('Job 1 ended').length, p.sent().includes(KEY)]).toEqual([2, false]);
  expect((await chat.command('/jobs 1')).display.text).toBe('bad [masked key]');
  expect((await chat.command('/jobs')).display.rows.map((row) => row[1])).toEqual(['failed', 'failed']);
});

test('a timeout ends the command, and points to jobs', async () => {
  const { p, chat } = await open();
  const [{ ok, text }] = (await p.talk(chat, [start('sleep 300', { timeout: 0.1 })])).results;
  expect([ok, text]).toEqual([false, expect.stringMatching(/Timed out.*background/s)]);
});

test('a command that becomes a job loses no output, and is not stopped by the end of its turn', async () => {
  const { p, chat } = await open();
  chat.subscribe((event) => event.type === 'tool_output' && chat.jobs.moveToBackground());
  const first = await p.talk(chat, [start(`echo early; ${AWAIT_GO}; echo late`, {})]);
  expect(first.results[0].text).toMatch(/^early\n\[It runs on as job 1\]/);
  expect([first.results[0].display.exitCode, chat.jobs.moveToBackground()]).toEqual([undefined, []]);
  p.write('../go', '');
  const second = await p.talk(chat, [job(1, 'output', { wait: 60 })]);
  expect(second.results[0].text).toBe('late\n[Job 1 ended with exit code 0]');
  expect(chat.jobs.view('1').text).toBe('early\nlate');
});

test("the user's own command runs in their shell, and can become a job", async () => {
  const p = await project({ files: { '../shell': '#!/bin/sh\necho "own: $2"; echo $$ > ../pid; exec sleep 300\n' } });
  fs.chmodSync(p.at('../shell'), 0o755);
  p.env.SHELL = p.at('../shell');
  const chat = p.open().start();
  chat.send({ type: 'shell', command: "say 'it'" });
  await hasPid(p);
  expect(chat.jobs.moveToBackground()).toMatchObject([{ id: '1', command: "say 'it'", state: 'running' }]);
  await expect.poll(() => chat.jobs.view('1').text).toBe("own: say 'it'");
  await chat.command('/jobs stop 1');
  await p.talk(chat, []);
  expect([isRunning(p), p.sent()]).toEqual([false, expect.stringMatching(/runs on as job 1.*stopped by the user/s)]);
});

test('a job outlasts a summary and a fork, and a resumed session knows that it was stopped', async () => {
  const p = await project();
  const cairn = p.open({ mode: 'auto' });
  const parent = cairn.start();
  await p.talk(parent, [start(SERVER), oncePid(p, 'Started. '.repeat(500))]);
  await p.talk(parent, ['More. '.repeat(500)]);
  p.model.script = ['A summary.'];
  await parent.command('/compact');
  await p.talk(parent, []);
  expect(p.sent()).toContain('Job 1 is running: sleep 300');
  const { session: fork } = await parent.command('/fork');
  await parent.close();
  expect([isRunning(p), fork.status.badges]).toEqual([true, ['1 job']]);
  await fork.close();
  await p.talk(cairn.resume(fork.id), []);
  expect([isRunning(p), p.sent()]).toEqual([false, expect.stringContaining('stopped when the session closed')]);
});

test('a kept job outlives Cairn with a private log, until cairn jobs stops it', async () => {
  const p = await project();
  onTestFinished(() => void (p.has('../pid') && isRunning(p) && process.kill(Number(p.read('../pid')))));
  const { code, results } = await p.turn([
    start(`${SERVER} $TEST_KEY >&2`, { keep: true }),
    job(1, 'output', { until: 'listening' }),
  ]);
  expect([code, isRunning(p), results.map(({ text }) => text).join()]).toEqual([
    0,
    true,
    expect.stringContaining('listening [masked key]'),
  ]);
  const [{ id, log, running }] = await p.json('jobs', 'list');
  expect([running, p.read(log), fs.statSync(log).mode & 0o777]).toEqual([true, `listening ${KEY}\n`, 0o600]);
  await p.ok(['jobs', 'stop', id]);
  const kept = await p.open().keptJobs();
  expect([isRunning(p), kept.list()[0].running]).toEqual([false, false]);
  await expect(kept.stop('../x')).rejects.toThrow('no kept job');
});

test('keep asks whatever the rules say, even for a read, and plan mode refuses it', async () => {
  const { p, chat } = await open({ mode: 'edits' }, { settings: { permissions: { allow: ['bash'] } } });
  const keep = start('ls', { keep: true });
  const [{ question }] = (
    await p.talk(p.open({ mode: 'edits', attended: true }).start(), [keep], { answer: () => ({ choice: 'no' }) })
  ).of('approval');
  expect([question.reason, question.rules]).toEqual([expect.stringContaining('after Cairn exits'), []]);
  chat.send({ type: 'set_mode', mode: 'plan' });
  expect((await p.talk(chat, [keep])).results[0].text).toContain('Plan mode');
  expect(chat.jobs.list()).toEqual([]);
});

test.runIf(canSandbox())('the sandbox refuses keep', async () => {
  const { p, chat } = await open({ sandbox: true });
  const { results } = await p.talk(chat, [start('touch made', { keep: true })]);
  expect([results[0].refused, p.has('made')]).toEqual([true, false]);
});

test('without the job tool, bash starts no job', async () => {
  const p = await project();
  const { results } = await p.talk(p.open({ mode: 'auto', agent: 'lean' }).start(), [start('touch made')]);
  expect([results[0].ok, p.has('made')]).toEqual([false, false]);
});
