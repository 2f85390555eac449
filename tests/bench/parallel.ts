import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { median, type Row } from './rig/report.ts';
import { GREETING, withRig, write } from './rig/rig.ts';
import { memoryMb } from './rig/usage.ts';

const SESSIONS = 8;
/** Each stream's chunks a second, which is a quick hosted model's. */
const RATE = 200;
const KEY_GAP_MS = 107;

async function eightAtOnce(screen): Promise<number[]> {
  for (let index = 0; index < SESSIONS; index++) {
    if (index > 0) await screen.send('/new').then(() => screen.see(`${index} running`));
    await screen.send(`topic${index}`);
    await screen.see(`About topic${index}`);
  }
  const echoes = [];
  for (let key = 0; key < 40; key++, await delay(KEY_GAP_MS)) echoes.push(await screen.echo());
  screen.type('\x15');
  const switches = [];
  for (let index = 0; index < SESSIONS - 1; index++) {
    screen.type('\x13');
    await screen.see('Sessions ·');
    screen.type(`topic${index}`);
    await screen.see(`search: topic${index}`);
    await delay(200);
    const began = performance.now();
    screen.type('\r');
    await screen.lose('Sessions ·');
    switches.push((await screen.see(`About topic${index}`)) - began);
  }
  if (!screen.text().includes(`${SESSIONS - 1} running`)) throw new Error(`Not all were streaming:\n${screen.text()}`);
  return [memoryMb(screen.pid, 'VmHWM'), median(echoes), median(switches)];
}

export function measure(): Promise<Row[]> {
  return withRig(undefined, async ({ dir, model, cairn }) => {
    model.reply = ({ raw }) => {
      const topic = /topic\d/.exec(String(raw))?.[0];
      return {
        paced: `About ${topic}: the **queue** is bounded, so \`push\` waits for room.\n\n`.repeat(1500),
        rate: RATE,
      };
    };
    const [memory, echo, switching] = await cairn.onScreen(eightAtOnce);

    write(path.join(dir, '.gitignore'), 'node_modules\n');
    for (let index = 0; index < 30_000; index++)
      write(path.join(dir, `node_modules/p${index % 3000}/${index}.js`), 'x');
    let askedAt = 0;
    model.reply = () => {
      askedAt = performance.now();
      return { text: GREETING };
    };
    const began = performance.now();
    const whole = await cairn.headless('--worktree', 'side');
    fs.rmSync(path.join(dir, 'node_modules'), { recursive: true });
    return [
      { name: 'Eight sessions streaming: peak memory', value: memory, unit: 'MB', limit: 250 },
      { name: 'Eight sessions streaming: key echo', value: echo, unit: 'ms', limit: 30 },
      { name: 'Eight sessions streaming: switching', value: switching, unit: 'ms', limit: 50 },
      { name: 'A worktree with 30,000 files of dependencies: first request', value: askedAt - began, unit: 'ms' },
      { name: 'The same: copy complete', value: whole, unit: 'ms' },
    ];
  });
}
