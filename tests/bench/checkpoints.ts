import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { LiveCairn } from '../../src/runtime/cairn.ts';

const FILES = 20_000;
const PER_FOLDER = 25;
const ROUNDS = 7;

interface Figure {
  name: string;
  value: number;
  unit: string;
  limit?: number;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

function plant(dir: string, env: NodeJS.ProcessEnv): void {
  for (let index = 0; index < FILES; index += 1) {
    const group = Math.floor(index / PER_FOLDER);
    const folder = path.join(dir, `package-${group % 40}`, `module-${group}`);
    if (index % PER_FOLDER === 0) fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, `file-${index}.ts`), `export const value${index} = ${index};\n`.repeat(60));
  }
  execFileSync('git', ['init', '-q'], { cwd: dir, env });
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

async function figuresOf(cairn: LiveCairn, dir: string): Promise<Figure[]> {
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
  const sample = async (readOnly: boolean): Promise<number> => {
    const times: number[] = [];
    while (times.length < ROUNDS) times.push(await added(readOnly));
    return median(times);
  };

  const checkpoints = await session.features.undo.parts.checkpoints();
  const began = performance.now();
  const stall = await longestStall(() => checkpoints.warmUp());
  const baseline = performance.now() - began;
  const idle = process.cpuUsage();
  const changing = await sample(false);
  const { user, system } = process.cpuUsage(idle);
  const reading = await sample(true);
  const db = new Sqlite(cairn.paths.checkpoints);
  const blobs = Number(db.prepare('SELECT count(*) FROM blobs').pluck().get());
  db.close();
  const { steps } = await checkpoints.timeline();
  if (steps.length !== ROUNDS) throw new Error(`${steps.length} of ${ROUNDS} commands got a checkpoint.`);
  return [
    { name: 'Checkpoint around a command, 20,000 files', value: changing, unit: 'ms', limit: 300 },
    { name: 'The same, in processor time', value: (user + system) / 1000 / ROUNDS, unit: 'ms' },
    { name: 'Checkpoint around a read-only command', value: reading, unit: 'ms', limit: 1 },
    { name: 'First baseline, in the background', value: baseline, unit: 'ms' },
    { name: 'Longest stall during the first baseline', value: stall, unit: 'ms', limit: 100 },
    { name: 'Copies stored of each unchanged file', value: (blobs - round) / FILES, unit: 'copies', limit: 1 },
  ];
}

export async function measure(): Promise<Figure[]> {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cairn-bench-')));
  const [dir, home] = [path.join(root, 'tree'), path.join(root, 'home')];
  const env = { PATH: process.env.PATH, HOME: home, CAIRN_HOME: path.join(home, 'cairn') };
  try {
    plant(dir, env);
    const cairn = new LiveCairn({ cwd: dir, env });
    return await figuresOf(cairn, dir).finally(() => cairn.close());
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}
