// Plays `cairn demo` in a terminal emulator, and saves its screen as docs/cairn.svg for the README.
import fs from 'node:fs';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { screenSvg } from './screen-svg.mjs';

const [COLUMNS, ROWS] = [100, 35];

const terminal = new xterm.Terminal({ cols: COLUMNS, rows: ROWS, allowProposedApi: true });
const home = fs.mkdtempSync(`${os.tmpdir()}/cairn-picture-`);
const env = {
  PATH: process.env.PATH,
  HOME: home,
  TMPDIR: home,
  npm_config_update_notifier: 'false',
  LANG: 'C.UTF-8',
  COLORTERM: 'truecolor',
};
const demo = spawn(process.execPath, ['dist/cairn.js', 'demo'], {
  name: 'xterm-256color',
  cols: COLUMNS,
  rows: ROWS,
  env,
});
demo.onData((data) => terminal.write(data));

const lines = () => Array.from({ length: ROWS }, (_, y) => terminal.buffer.active.getLine(y));
const text = () =>
  lines()
    .map((line) => line?.translateToString())
    .join('\n');

/** Says yes to every question until `end` is on the screen. @param {RegExp} end */
async function approveUntil(end) {
  for (let seconds = 0; !end.test(text()); seconds++) {
    if (seconds > 60) throw new Error(`The demo did not reach ${end}:\n${text()}`);
    if (/y +Yes/.test(text())) demo.write('y');
    await sleep(1000);
  }
}

await approveUntil(/proved.*\/undo/s);
demo.write('go on\r');
await approveUntil(/deleted · .*\/undo/);
demo.write('/undo\r');
await approveUntil(/Undid 2 files/);
demo.write('/race Add a discount function.\r');
await approveUntil(/Attempt 2 wins/);

fs.writeFileSync(
  'docs/cairn.svg',
  screenSvg(terminal, 'Cairn in its demo: a proved fix, an undone command and a race', 'dark'),
);
demo.onExit(() => fs.rmSync(home, { recursive: true, force: true }));
demo.kill('SIGTERM');
