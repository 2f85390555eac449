import fs from 'node:fs';
import path from 'node:path';
import { statEntry } from '../../platform/fs/paths.ts';
import { runProgram } from '../../platform/process/run-program.ts';
import { CairnError } from '../../protocol/errors.ts';
import { processMark } from '../../store/leases.ts';

/** A copy never takes the last of the disk. */
const SPARE_BYTES = 512 * 1024 * 1024;
const SIZE_FILE = 'size';

function namesIn(shelf: string): string[] {
  return fs.existsSync(shelf) ? fs.readdirSync(shelf) : [];
}

/** A link is removed, never followed. `rm` is several times as quick as Node on a large tree. */
export async function removeTree(target: string): Promise<void> {
  if (!statEntry(target)?.isDirectory()) return fs.rmSync(target, { force: true });
  if ((await runProgram('rm', ['-rf', target])).ok) return;
  await runProgram('chmod', ['-R', 'u+rwX', target]);
  await fs.promises.rm(target, { recursive: true, force: true, maxRetries: 3 });
}

/** A new private folder for one copy, named after this process. */
export function claimFolder(shelf: string): string {
  fs.mkdirSync(shelf, { recursive: true, mode: 0o700 });
  if (fs.lstatSync(shelf).uid !== process.getuid?.())
    throw new CairnError(`${shelf} belongs to another user, so no copy can be kept there`);
  return fs.realpathSync(fs.mkdtempSync(path.join(shelf, `${process.pid}-${processMark(process.pid)}-`)));
}

/** Removes the copies of processes that have ended. */
export async function sweep(shelf: string): Promise<void> {
  for (const name of namesIn(shelf)) {
    const [, pid, mark] = /^(\d+)-(\w+)-\w+$/.exec(name) ?? [];
    if (pid && processMark(Number(pid)) !== mark) await removeTree(path.join(shelf, name));
  }
}

function sizeOf(folder: string): number {
  try {
    return Number(fs.readFileSync(path.join(folder, SIZE_FILE), 'utf8')) || 0;
  } catch {
    return 0;
  }
}

export function recordSize(folder: string, bytes: number): void {
  fs.writeFileSync(path.join(folder, SIZE_FILE), String(bytes));
}

/** How large one copy may be, when all of those beside it share `budget` bytes. */
export function roomFor(folder: string, budget: number): number {
  const shelf = path.dirname(folder);
  const taken = namesIn(shelf).reduce((sum, name) => sum + sizeOf(path.join(shelf, name)), 0);
  const { bavail, bsize } = fs.statfsSync(folder);
  return Math.max(0, Math.min(budget - taken, bavail * bsize - SPARE_BYTES) + sizeOf(folder));
}
