import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { call } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { compile } from './consumer/compile.ts';

/** A folder in which install.sh has installed the tarball, TypeScript and Node's types. */
const dir = process.env.CAIRN_CONSUMER;

test.runIf(dir)('a program that has installed the tarball type-checks, runs a turn and ends by itself', async () => {
  fs.copyFileSync(new URL('consumer/program.ts', import.meta.url), `${dir}/program.ts`);
  expect(compile(dir)).toEqual([]);

  const p = await project();
  p.model.script = [call('tide', { harbour: 'Brest' }), call('skill', { name: 'memory' }), 'At twenty to seven.'];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [`${dir}/program.js`], {
    cwd: p.dir,
    env: p.env,
    timeout: 30_000,
  });
  expect([JSON.parse(stdout), stderr]).toEqual([
    { reason: 'finished', text: 'At twenty to seven.', events: expect.arrayContaining(['tool_result']) },
    '',
  ]);
  const results = JSON.parse(p.sent()).messages.filter(({ role }) => role === 'tool');
  const skill = fs.readFileSync(new URL('../../skills/memory/SKILL.md', import.meta.url), 'utf8');
  const lastLine = skill.trim().split('\n').at(-1);
  expect(results.map(({ content }) => content)).toEqual(['06:40 at BREST', expect.stringContaining(lastLine)]);
});
