// Grades a built-in lesson in the current folder, by the cases.mjs of its grader. The solution runs in a process of
// its own and only hands back answers, so neither exiting early nor tampering with the runner can pass a test.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';

const SHOWN_CHARACTERS = 100;

/** @type {{ name: string, cases: Array<[behaviour: string, args: unknown[], expected: unknown]> }} */
const { name, cases } = await import(pathToFileURL('cases.mjs').href);
// The solution must not be able to look the answers up.
fs.rmSync('cases.mjs');

const { output } = spawnSync(process.execPath, [fileURLToPath(new URL('call-solution.mjs', import.meta.url)), name], {
  input: JSON.stringify(cases.map(([, args]) => args)),
  stdio: ['pipe', 'ignore', 'ignore', 'pipe'],
  encoding: 'utf8',
  maxBuffer: 64 * 1024 * 1024,
});
const replies = (output?.[3] ?? '').split('\n');

/** @param {unknown} value @returns {string} */
const show = (value) => String(JSON.stringify(value)).slice(0, SHOWN_CHARACTERS);

for (const [index, [behaviour, , expected]] of cases.entries()) {
  test(`${name} ${behaviour}`, () => {
    const { answer, thrown } = JSON.parse(replies[index] || '{"thrown":"It exited without answering."}');
    const fault = thrown ?? `Expected ${show(expected)}, but got ${show(answer)}.`;
    const passed = isDeepStrictEqual(answer, expected);
    // The runner's own report, on stdout, is mostly stack traces into this file.
    fs.writeFileSync(2, passed ? `✓ ${name} ${behaviour}\n` : `✗ ${name} ${behaviour}\n    ${fault}\n`);
    if (!passed) throw new Error(fault);
  });
}
