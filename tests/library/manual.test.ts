import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { call } from '../support/model-server.ts';
import { project } from '../support/project.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const manual = fs.readFileSync(`${ROOT}/docs/library.md`, 'utf8');
const [withTool, withApprovals, extension, ...untried] = [...manual.matchAll(/^```js\n(.*?)^```/gms)].map(
  ([, code]) => code,
);

/** Runs a program that depends on the built package, and resolves to what it printed once it has ended by itself. */
async function runProgram(p, source) {
  p.write('../program/main.mjs', source);
  fs.mkdirSync(p.at('../program/node_modules'));
  fs.symlinkSync(ROOT, p.at('../program/node_modules/cairn-agent'));
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [p.at('../program/main.mjs')], {
    cwd: p.dir,
    env: p.env,
  });
  return stdout + stderr;
}

test('every example of the manual is tried here', () => {
  expect(untried).toEqual([]);
});

test("the first example's tool is called, and its answer printed", async () => {
  const p = await project();
  p.model.script = [call('weather', { town: 'Oban' }), 'No coat.'];
  expect(await runProgram(p, withTool)).toBe('finished No coat.\n');
  expect(p.model.requests[1].results).toEqual(['Sunny in Oban']);
});

test('the second example allows a write, refuses a command, and undoes the turn', async () => {
  const p = await project();
  p.model.script = [
    call('write', { path: 'CHANGES.md', content: '# Changes\n' }),
    call('bash', { command: 'touch ran' }),
  ];
  expect(await runProgram(p, withApprovals)).toMatch(/^Undid 1 file: CHANGES.md/);
  expect(fs.readdirSync(p.dir)).toEqual([]);
});

test("the extension's tool, command, section and hook all work in the built command", async () => {
  const p = await project();
  p.write(`${p.env.CAIRN_HOME}/extensions/tickets.mjs`, extension);
  const { results } = await p.turn([call('ticket', { number: 7 }), call('write', { path: 'a.lock', content: 'x' })]);
  expect(results.map(({ text }) => text)).toEqual([expect.stringContaining('Ticket 7'), 'Lock files are generated.']);
  expect([p.has('a.lock'), p.sent().includes('Name the ticket')]).toEqual([false, true]);
  expect(await p.ok(['-p', '/where'])).toBe('In the tracker.\n');
});
