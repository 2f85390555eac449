// Runs the client scenarios of @modelcontextprotocol/conformance, or those named as arguments, and counts the passes.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const near = (file) => fileURLToPath(new URL(file, import.meta.url));
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'cairn-conformance-'));
const suite = near('../../../../node_modules/@modelcontextprotocol/conformance/dist/index.js');
const runSuite = (args, env) =>
  spawnSync(process.execPath, ['--import', near('../peers/loopback.mjs'), suite, ...args], {
    cwd: scratch,
    encoding: 'utf8',
    env: { PATH: process.env.PATH, BROWSER: near('../peers/browser.mjs'), ...env },
  });

await build({
  entryPoints: [near('client.ts')],
  outfile: path.join(scratch, 'client.mjs'),
  bundle: true,
  format: 'esm',
  platform: 'node',
  mainFields: ['module', 'main'],
  banner: { js: "import{createRequire as from_}from'node:module';const require=from_(import.meta.url);" },
});

const named = process.argv.slice(2);
const scenarios = named.length ? named : runSuite(['list', '--client']).stdout.match(/(?<=^ {2}- )\S+/gm);
const passed = scenarios.filter((scenario, index) => {
  const { status, stdout, stderr } = runSuite(['client', '--command', 'node client.mjs', '--scenario', scenario], {
    CAIRN_HOME: path.join(scratch, String(index)),
  });
  console.log(`${status === 0 ? 'pass' : 'FAIL'}  ${scenario}  ${/Passed: .*/.exec(stdout + stderr)?.[0] ?? ''}`);
  if (status !== 0) console.log(stdout, stderr);
  return status === 0;
});
fs.rmSync(scratch, { recursive: true });
console.log(`${passed.length} of ${scenarios.length} scenarios passed`);
process.exitCode = passed.length === scenarios.length ? 0 : 1;
