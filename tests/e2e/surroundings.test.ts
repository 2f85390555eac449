import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { bash, call } from '../support/model-server.ts';
import { CAIRN, project } from '../support/project.ts';

const STACK_TRACE = /\n\s+at /;
const cairn = `'${process.execPath}' '${CAIRN}'`;

const shell = async (p, line) =>
  (await promisify(execFile)('bash', ['-c', `exec </dev/null; ${line}`], { cwd: p.dir, env: p.env })).stdout;

test('when nothing more can be written, Cairn says so and the answer still shows', async () => {
  const p = await project();
  await p.ok(['-p', 'first']);
  p.model.script = ['a long answer '.repeat(20_000)];
  // A limit on file size fails writes as a full disk does, and needs no privilege.
  const out = await shell(p, `trap '' XFSZ; ulimit -f 100; ${cairn} -c -p second 2>&1`);
  expect(out).toMatch(/cairn\.db: the disk is full or failing.*a long answer/s);
  expect(out).not.toMatch(STACK_TRACE);
  await p.ok(['-c', '-p', 'third']);
  expect(p.sent()).toContain('first');
});

test('with a home that cannot be written, a turn still runs and names the remedy', async () => {
  const p = await project({ files: { 'a.txt': 'alpha\n' } });
  p.write(`${p.home}/.config/cairn/config.json`, p.read(p.settingsFile));
  // Permissions do not bind root, but nobody can make a folder where a file is.
  p.write(`${p.home}/.local`, '');
  p.write(`${p.home}/.cache`, '');
  const { code, out, err } = await p.run(['-p', 'hi'], { env: { CAIRN_HOME: '' } });
  expect([code, out]).toEqual([0, 'Done.\n']);
  expect(err).toMatch(/Cannot write .*cairn\.db.*CAIRN_HOME/);
  expect(err).not.toMatch(STACK_TRACE);
});

test('a closed stdout ends the run with a message, and the session is kept', async () => {
  const p = await project();
  const child = p.start(['-p', 'hi']);
  child.stdout.destroy();
  const { code, err } = await child.exited;
  expect([code, err]).toEqual([1, expect.stringContaining('standard output')]);
  expect(await p.json('sessions', 'list')).toMatchObject([{ messageCount: 2 }]);
});

test('a workspace that vanishes is named, mid-turn and at the start, and is not made again', async () => {
  const p = await project();
  const vanish = () => {
    fs.rmSync(p.dir, { recursive: true });
    return bash('touch made');
  };
  const turn = await p.turn([vanish, call('write', { path: 'a.txt', content: 'x' }), call('list', {})]);
  expect(turn.results.map(({ text }) => text)).toEqual(Array(3).fill(expect.stringContaining('no longer exists')));
  expect([fs.existsSync(p.dir), turn.done.reason]).toEqual([false, 'finished']);
  fs.mkdirSync(p.dir);
  const out = await shell(p, `rmdir "$PWD"; ${cairn} -p hi 2>&1; echo "status $?"`);
  expect(out).toMatch(/no longer exists.*--cwd.*status 2/s);
  expect(out).not.toMatch(STACK_TRACE);
});

test('on Windows itself, Cairn stops with one line that points to WSL', async () => {
  const p = await project();
  p.write('windows.cjs', "Object.defineProperty(process, 'platform', { value: 'win32' });");
  const { code, out, err } = await p.run(['-p', 'hi'], { env: { NODE_OPTIONS: `--require ${p.at('windows.cjs')}` } });
  expect([code, out, p.model.requests]).toEqual([1, '', []]);
  expect(err).toMatch(/^cairn: .*WSL.*\n$/);
});
