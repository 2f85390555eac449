import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { runShell } from '../../src/platform/process/shell.ts';
import { tempDir } from '../support/temp.ts';

function run(command, options = {}) {
  const cwd = options.cwd ?? tempDir();
  return runShell(command, {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd },
    signal: new AbortController().signal,
    ...options,
  });
}

const isRunning = (pid) =>
  /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid.trim()], { encoding: 'utf8' }).stdout);

/** Runs a script that can call `run` in a Node process of its own, and returns what it prints. */
async function inOwnProcess(script) {
  const outfile = `${tempDir()}/main.mjs`;
  const contents = `import { runShell } from './src/platform/process/shell.ts';
    const run = (command, more) => runShell(command, { cwd: '.', env: process.env, signal: new AbortController().signal, ...more });
    ${script}`;
  await build({
    stdin: { contents, resolveDir: process.cwd() },
    bundle: true,
    platform: 'node',
    format: 'esm',
    banner: { js: 'const require = process.getBuiltinModule;' },
    outfile,
  });
  return (await promisify(execFile)(process.execPath, [outfile], { cwd: tempDir() })).stdout;
}

test('both streams come back in order, with the exit code', async () => {
  const outcome = await run('echo 1; echo 2 >&2; echo 3 > /dev/stderr; echo 4 | tee /dev/stdout; exit 3');
  expect(outcome).toEqual({ ended: 'exit', exitCode: 3, output: '1\n2\n3\n4\n4\n' });
});

test('a command that is killed has no exit code', async () => {
  expect(await run('kill -9 $$')).toEqual({ ended: 'signal', signal: 'SIGKILL', output: '' });
});

test.each([
  ['cat', 0],
  ['read answer < /dev/tty', 1],
  ['git init -q && git -c user.name=a -c user.email=a@b.c -c core.editor="sleep 600" commit --allow-empty', 1],
  ['echo text | $PAGER', 0],
])('%s returns without waiting for anyone', async (command, exitCode) => {
  expect(await run(command)).toMatchObject({ exitCode });
});

test('the environment gains only the editor, pager and prompt overrides', async () => {
  const { output } = await run('env', { env: { PATH: process.env.PATH, MINE: '1' } });
  const names = output.match(/^\w+(?==)/gm).filter((name) => !/^(PWD|SHLVL|_|.*EDITOR|VISUAL|.*PAGER)$/.test(name));
  expect(names.sort()).toEqual(['GIT_TERMINAL_PROMPT', 'MINE', 'PATH']);
});

test('a background process outlives the call and can go on writing', async () => {
  const cwd = tempDir();
  const outcome = await run('(until [ -e go ]; do sleep 0.05; done; seq 200000 && touch survived) & echo ok', { cwd });
  expect(outcome.output).toBe('ok\n');
  fs.writeFileSync(`${cwd}/go`, '');
  await expect.poll(() => fs.existsSync(`${cwd}/survived`)).toBe(true);
});

test('an interrupt ends the whole pipeline, even if it ignores SIGTERM, and keeps its output', async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal, onOutput: () => controller.abort() };
  const { ended, output } = await run(`trap '' TERM; sleep 600 | sleep 600 & echo $!; wait`, options);
  expect([ended, output]).toEqual(['interrupt', expect.stringMatching(/^\d+\n$/)]);
  await expect.poll(() => isRunning(output)).toBe(false);
});

test('a timeout ends a pipeline', async () => {
  expect(await run('sleep 600 | cat', { timeoutMs: 20 })).toMatchObject({ ended: 'timeout' });
});

test.each([
  ['returns', `console.log((await run('sleep 600 & echo $!')).output)`],
  [
    'quits mid-command',
    `await run('sleep 600 | cat & echo $!; wait', { onOutput(t) { console.log(t); process.exit(); } })`,
  ],
])('what is still running ends when Cairn %s', async (_, script) => {
  const pid = await inOwnProcess(script);
  expect(Number(pid)).toBeGreaterThan(1);
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test('600 MB of output leaves its head and tail, in flat memory, with little of it shown live', async () => {
  const printed = await inOwnProcess(`let live = 0;
    const { output } = await run('echo first; head -c 600000000 /dev/zero; echo last', { onOutput(t) { live += t.length; } });
    console.log(JSON.stringify({ output, live, peakKb: process.resourceUsage().maxRSS }));`);
  const { output, live, peakKb } = JSON.parse(printed);
  expect(output).toMatch(/^first\n\0+\n\[… \d+ bytes omitted …\]\n\0+last\n$/);
  expect(output.length).toBeLessThan(30_100);
  expect(live).toBeLessThan(20_000_000);
  expect(peakKb).toBeLessThan(300_000);
});

test.each(['', 'a', 'ab', 'abc'])('no character is split when %j shifts the cuts', async (pad) => {
  let live = '';
  const cwd = tempDir({ text: `${pad}${'😀'.repeat(40_000)}${pad}` });
  const { output } = await run('cat text', { cwd, onOutput: (text) => (live += text) });
  expect(output).toContain('omitted');
  expect(output + live).not.toContain('\uFFFD');
});

test('a working folder that has gone is named', async () => {
  const cwd = `${tempDir()}/gone`;
  await expect(run('pwd', { cwd })).rejects.toThrow(`${cwd} no longer exists`);
});
