import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { project } from '../../../support/project.ts';
import { tempDir } from '../../../support/temp.ts';

export const peer = (name) => fileURLToPath(new URL(name, import.meta.url));
const EVERYTHING = peer('../../../../node_modules/@modelcontextprotocol/server-everything/dist/index.js');

export const tool = (name, more = {}) => ({ name, inputSchema: { type: 'object' }, ...more });

/** A server of `scripted.mjs`. It is `required`, so that a slow machine cannot make a turn start without it. */
export function scripted(script, entry = {}) {
  const file = path.join(tempDir({ 'script.json': script }), 'script.json');
  const heard = (method) =>
    (fs.existsSync(`${file}.log`) ? fs.readFileSync(`${file}.log`, 'utf8').split('\n').slice(0, -1) : [])
      .map((line) => JSON.parse(line))
      .filter((message) => message.method === method);
  const args = [peer('scripted.mjs'), file, ...(entry.args ?? [])];
  return {
    entry: { command: process.execPath, required: true, ...entry, args },
    heard,
    called: () => heard('tools/call').map(({ params }) => params.name),
    alive: () => heard('started').flatMap(({ pids }) => pids.filter(isAlive)),
  };
}

function isAlive(pid) {
  if (fs.existsSync('/proc/self')) {
    try {
      return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
    } catch {
      return false;
    }
  }
  return execFileSync('ps', ['-ax', '-o', 'pid='], { encoding: 'utf8' }).split(/\s+/).includes(String(pid));
}

/** The entry of the reference server, on one of its transports. */
export async function everything(type) {
  if (type === 'stdio') return { command: process.execPath, args: [EVERYTHING], required: true };
  const args = ['--import', peer('loopback.mjs'), EVERYTHING, type === 'sse' ? 'sse' : 'streamableHttp'];
  const child = spawn(process.execPath, args, { env: { PORT: '0' }, stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(child, 'exit');
  onTestFinished(async () => void (child.kill('SIGKILL') && (await exited)));
  let said = '';
  child.stdout.on('data', (text) => {
    said += text;
  });
  await expect.poll(() => said).toMatch(/port=\d+\n/);
  return { url: `http://127.0.0.1:${/port=(\d+)/.exec(said)[1]}/${type === 'sse' ? 'sse' : 'mcp'}`, required: true };
}

/** A project with these servers, and a conversation in it. */
export async function connected(mcpServers, { run = { mode: 'auto' }, env = {}, settings = {}, ...more } = {}) {
  const p = await project({ provider: { contextWindow: 200_000 }, settings: { mcpServers, ...settings }, ...more });
  Object.assign(p.env, env);
  const cairn = p.open(run);
  const session = cairn.start();
  const offered = () =>
    JSON.parse(p.sent())
      .tools.map((one) => one.function)
      .filter(({ name }) => name.startsWith('mcp'));
  return { p, cairn, session, offered, talk: (script, options) => p.talk(session, script, options) };
}
