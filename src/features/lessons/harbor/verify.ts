// A program of its own, which grades the current folder inside a Harbor task's container. It exits 0 only for green.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { layOver, listTree } from '../copy-tree.ts';
import { belongsToGrader } from '../grading/runner-settings.ts';
import { judge, type Ran } from '../grading/verdict.ts';
import { type HarborLesson, TASK_FILE } from './task-file.ts';

const here = path.dirname(fileURLToPath(import.meta.url));
const { folder, rubric, strict, install }: HarborLesson = JSON.parse(
  fs.readFileSync(path.join(here, TASK_FILE), 'utf8'),
);
const [root, lesson] = [fs.realpathSync('.'), path.join(here, folder)];
const { signal } = new AbortController();

/** Output goes to a file, since a pipe would be held open by whatever the command leaves running. */
async function run(command: string, seconds?: number): Promise<Ran> {
  const log = path.join(fs.mkdtempSync(path.join(os.tmpdir(), 'verify-')), 'output');
  const descriptor = fs.openSync(log, 'w');
  const { status, error } = spawnSync('bash', ['-c', command], {
    env: { ...process.env, CAIRN_LESSON: lesson, NODE_TEST_CONTEXT: undefined },
    stdio: ['ignore', descriptor, descriptor],
    timeout: seconds && Math.ceil(seconds * 1000),
    killSignal: 'SIGKILL',
  });
  fs.closeSync(descriptor);
  const output = fs.readFileSync(log, 'utf8');
  fs.rmSync(path.dirname(log), { recursive: true });
  return {
    exitCode: status ?? undefined,
    ended: error ? 'timeout' : status === null ? 'signal' : 'exit',
    output,
    whole: output,
  };
}

async function removeAttemptsOwn(): Promise<void> {
  const isPackages = (name: string): boolean => path.basename(name) === 'node_modules';
  const isInside = (name: string): boolean =>
    isPackages(path.dirname(name)) || fs.existsSync(path.join(root, name, 'pyvenv.cfg'));
  for (const { name, stats } of await listTree(root, signal, (entry) => isInside(entry.name)))
    if (isPackages(name) ? install : !stats.isDirectory() && belongsToGrader(name))
      fs.rmSync(path.join(root, name), { recursive: true, force: true });
}

if (strict) await removeAttemptsOwn();
await layOver(path.join(lesson, 'grader'), root, signal);
if (install) process.stderr.write((await run(install)).output);
const placed = {
  ...rubric,
  script: path.join(here, rubric.script),
  scriptRunner: path.join(here, rubric.scriptRunner),
};
const { outcome, summary, feedback } = await judge(placed, root, (command) => run(command, rubric.timeout));
process.stderr.write(`${feedback}\n${outcome}: ${summary}\n`);
process.exitCode = outcome === 'green' ? 0 : 1;
