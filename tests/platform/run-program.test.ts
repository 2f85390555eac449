import { expect, onTestFinished, test } from 'vitest';
import { runProgram } from '../../src/platform/process/run-program.ts';
import { tempDir } from '../support/temp.ts';

const sh = (script, options) => runProgram('/bin/sh', ['-c', script], options);

test('a program sees the given environment and nothing else, and its output is kept whole', async () => {
  const { ok, stdout } = await runProgram('/usr/bin/env', [], { env: { ONLY: 'this' } });
  expect([ok, String(stdout)]).toEqual([true, 'ONLY=this\n']);
});

test('a failure is an outcome', async () => {
  expect(await sh('exit 3')).toMatchObject({ ok: false, exitCode: 3, notFound: false });
  expect(await runProgram(`${tempDir()}/missing`, [])).toMatchObject({ ok: false, notFound: true });
  expect((await sh('exec sleep 300', { signal: AbortSignal.abort() })).ok).toBe(false);
});

test('a program that prints too much is stopped, and the start is kept', async () => {
  const { truncated, stdout } = await sh('echo 123456789; exec sleep 300', { maxBytes: 4 });
  expect([truncated, String(stdout)]).toEqual([true, '1234']);
});

test('the time limit holds although something that the program started keeps its output open', async () => {
  const { ok, stdout } = await sh('sleep 300 & echo $!; wait', { timeoutMs: 1000 });
  const sleeper = Number(stdout);
  if (sleeper) onTestFinished(() => process.kill(sleeper));
  expect(ok).toBe(false);
});
