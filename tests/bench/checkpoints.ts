import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { LiveCairn } from '../../src/runtime/cairn.ts';
import { median, type Row } from './rig/report.ts';
import { withRig } from './rig/rig.ts';
import { memoryMb } from './rig/usage.ts';

const SIZES = [20_000, 200_000];
const PER_FOLDER = 25;
const ROUNDS = 7;

/** Commits files of about 2 KB, each with its own contents. An import is far quicker than `git add`. */
function plant(dir: string, files: number, env: NodeJS.ProcessEnv): void {
  fs.mkdirSync(dir, { recursive: true });
  const stream = path.join(dir, '..', 'import');
  const out = fs.openSync(stream, 'w');
  fs.writeSync(out, 'commit refs/heads/planted\ncommitter bench <bench@example.invalid> 0 +0000\ndata 0\n');
  for (let index = 0; index < files; index += 1) {
    const group = Math.floor(index / PER_FOLDER);
    const text = `export const value${index} = ${index};\n`.repeat(60);
    const name = `package-${group % 40}/module-${group}/file-${index}.ts`;
    fs.writeSync(out, `M 644 inline ${name}\ndata ${text.length}\n${text}`);
  }
  fs.closeSync(out);
  const git = 'git -c core.compression=0';
  const script = `git init -q && ${git} fast-import --quiet --depth=0 < ../import && git checkout -q planted`;
  execFileSync('sh', ['-c', script], { cwd: dir, env });
  fs.rmSync(stream);
}

/** The longest that a key would have had to wait while the work ran. */
async function longestStall(work: () => Promise<void>): Promise<number> {
  let [last, longest] = [performance.now(), 0];
  const tick = (): void => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 1);
  await work().finally(() => clearInterval(timer));
  tick();
  return longest;
}

function gitStatusMs(dir: string, env: NodeJS.ProcessEnv): number {
  const began = performance.now();
  execFileSync('git', ['status', '--porcelain'], { cwd: dir, env });
  return performance.now() - began;
}

async function rowsOf(cairn: LiveCairn, dir: string, files: number, env: NodeJS.ProcessEnv): Promise<Row[]> {
  const session = cairn.start({ mode: 'auto' });
  const turn = await session.agent.operate({ name: 'benchmark' }, async (handle) => handle);
  let round = 0;
  /** All the time around a command, without the command's own. */
  const added = async (readOnly: boolean): Promise<number> => {
    const call = { id: 'bench', name: 'bash', args: {}, subject: 'bench', touches: { command: 'bench' }, readOnly };
    const began = performance.now();
    let own = 0;
    await session.features.undo.aroundCall?.(
      call,
      async () => {
        const start = performance.now();
        if (!readOnly) fs.writeFileSync(path.join(dir, 'output.txt'), `round ${++round}`);
        own = performance.now() - start;
        return { text: '' };
      },
      turn,
    );
    return performance.now() - began - own;
  };

  const checkpoints = await session.features.undo.parts.checkpoints();
  const began = performance.now();
  const stall = await longestStall(() => checkpoints.warmUp());
  const baseline = performance.now() - began;
  // The first run refreshes git's index.
  gitStatusMs(dir, env);
  const [changing, reading, status]: number[][] = [[], [], []];
  while (round < ROUNDS) {
    changing.push(await added(false));
    reading.push(await added(true));
    status.push(gitStatusMs(dir, env));
  }
  const db = new Sqlite(cairn.paths.checkpoints);
  const blobs = Number(db.prepare('SELECT count(*) FROM blobs').pluck().get());
  db.close();
  const { steps } = await checkpoints.timeline();
  if (steps.length !== ROUNDS) throw new Error(`${steps.length} of ${ROUNDS} commands got a checkpoint.`);
  if (blobs !== files + round || steps.some(({ uncovered }) => uncovered))
    throw new Error(`${blobs - round} copies were stored of ${files} files.`);
  const size = `${files.toLocaleString('en')} files`;
  return [
    { name: `Checkpoint around a command, ${size}`, value: median(changing), unit: 'ms' },
    { name: `\`git status\`, ${size}`, value: median(status), unit: 'ms' },
    { name: `Checkpoint over \`git status\`, ${size}`, value: median(changing) / median(status), unit: '×', limit: 4 },
    { name: `Checkpoint around a read-only command, ${size}`, value: median(reading), unit: 'ms', limit: 1 },
    { name: `First baseline, in the background, ${size}`, value: baseline, unit: 'ms' },
    { name: `Longest stall during it, ${size}`, value: stall, unit: 'ms', limit: 100 },
  ];
}

async function timesAt(files: number): Promise<Row[]> {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cairn-bench-')));
  const [dir, home] = [path.join(root, 'tree'), path.join(root, 'home')];
  const env = { PATH: process.env.PATH, HOME: home, CAIRN_HOME: path.join(home, 'cairn') };
  try {
    plant(dir, files, env);
    const cairn = new LiveCairn({ cwd: dir, env });
    return await rowsOf(cairn, dir, files, env).finally(() => cairn.close());
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}

/** Of the full-screen app, through its first baseline and a command. */
function peakMemory(): Promise<Row> {
  return withRig(undefined, async ({ dir, model, cairn }) => {
    plant(dir, SIZES[0], cairn.env);
    const replies = [{ calls: [['bash', { command: 'echo 1 > output.txt' }]] }, { text: 'It is written.' }];
    model.reply = () => replies.shift();
    const use = async (screen): Promise<number> => {
      await screen.send('write it');
      await screen.see('output.txt +1');
      return memoryMb(screen.pid, 'VmHWM');
    };
    const value = await cairn.onScreen(use, ['--mode', 'auto']);
    return { name: 'Peak memory through the first baseline, 20,000 files', value, unit: 'MB', limit: 200 };
  });
}

export async function measure(): Promise<Row[]> {
  const rows = [await peakMemory()];
  for (const files of SIZES) rows.push(...(await timesAt(files)));
  return rows;
}
