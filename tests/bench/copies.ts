import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { NOW } from '../../src/features/copies/index.ts';
import { LiveCairn } from '../../src/runtime/cairn.ts';
import { median, type Row } from './rig/report.ts';

const ROUNDS = 3;
const REUSES = 3;

function plant(dir: string, count: number, perFolder: number): void {
  for (let index = 0; index < count; index += 1) {
    const group = Math.floor(index / perFolder);
    const folder = path.join(dir, `package-${Math.floor(group / 5)}`, `module-${group}`);
    if (index % perFolder === 0) fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, `file-${index}.js`), `export const value${index} = ${index};\n`.repeat(60));
  }
}

/** What earlier work left to write is flushed first, so that neither side pays for the other. */
async function timed(work: () => unknown): Promise<number> {
  execFileSync('sync');
  const began = performance.now();
  await work();
  return performance.now() - began;
}

async function figuresOf(cairn: LiveCairn, dir: string): Promise<Row[]> {
  const { copies } = cairn.start({ mode: 'auto' }).features;
  const { signal } = new AbortController();
  const [plain, first, again]: number[][] = [[], [], []];
  for (let round = 0; round < ROUNDS; round += 1) {
    plain.push(await timed(() => execFileSync('cp', ['-a', dir, `${dir}-${round}`])));
    const copy = await copies.create();
    first.push(await timed(() => copy.moveTo(NOW, signal)));
    for (let reuse = 0; reuse < REUSES; reuse += 1) {
      const text = `${round} ${reuse}`;
      fs.writeFileSync(path.join(dir, 'changed.txt'), text);
      await copy.run('echo built > output.txt', { signal });
      again.push(await timed(() => copy.moveTo(NOW, signal)));
      if (fs.readFileSync(path.join(copy.root, 'changed.txt'), 'utf8') !== text) throw new Error('The copy is stale.');
    }
    execFileSync('diff', ['-rq', '--exclude=.git', dir, copy.root]);
  }
  return [
    { name: 'First copy of a project, 35,000 files', value: median(first), unit: 'ms' },
    { name: 'The same, over `cp -a`', value: median(first) / median(plain), unit: '×', limit: 1.5 },
    { name: 'Reusing that copy', value: median(again), unit: 'ms', limit: 600 },
  ];
}

export async function measure(): Promise<Row[]> {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cairn-bench-')));
  const [dir, home] = [path.join(root, 'tree'), path.join(root, 'home')];
  const env = { PATH: process.env.PATH, HOME: home, CAIRN_HOME: path.join(home, 'cairn') };
  try {
    plant(path.join(dir, 'src'), 5000, 25);
    plant(path.join(dir, 'node_modules'), 30_000, 10);
    execFileSync('git', ['init', '-q'], { cwd: dir, env });
    const cairn = new LiveCairn({ cwd: dir, env });
    return await figuresOf(cairn, dir).finally(() => cairn.close());
  } finally {
    execFileSync('rm', ['-rf', root]);
  }
}
