// Plays `cairn demo` in a terminal emulator, and saves its screen as docs/cairn.svg for the README.
import fs from 'node:fs';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { screenSvg } from './screen-svg.mjs';

const [COLUMNS, ROWS] = [100, 44];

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

for (let seconds = 0; !text().includes('/undo'); seconds++) {
  if (seconds > 60) throw new Error(`The demo did not reach the end of its turn:\n${text()}`);
  if (/y +Yes/.test(text())) demo.write('y');
  await sleep(1000);
}

fs.writeFileSync('docs/cairn.svg', screenSvg(terminal, 'Cairn at the end of a turn of its demo', 'dark'));
demo.onExit(() => fs.rmSync(home, { recursive: true, force: true }));
demo.kill('SIGTERM');
