import fs from 'node:fs';
import { basename } from 'node:path';
import { statsOf } from '../../../platform/fs/entries.ts';
import { runProgram } from '../../../platform/process/run-program.ts';
import { Pace } from '../record/pace.ts';
import { membersOf } from './members.ts';

const LSOF_TIMEOUT_MS = 10_000;
/** SQLite locks a database at 1 GB, and its shared memory at byte 128. */
const SQLITE_LOCK = /POSIX +\w+ +\w+ +(-?\d+) +\w+:\w+:(\d+) +(?:10737418\d\d|128) /g;

/** The ids of the processes that have a database open, or `undefined` if the system will not say. */
export type Holders = number[] | undefined;

/** Processes come and go, and those of other users are closed to view. */
function unlessGone<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

async function holdersInProc(database: string): Promise<Holders> {
  if (!fs.existsSync('/proc/self/fd')) return undefined;
  const members = membersOf(database);
  const files = members.flatMap((path) => statsOf(path) ?? []);
  const names = members.map((path) => basename(path));
  const linked = files.some(({ nlink }) => nlink > 1);
  const isMember = (descriptor: string): boolean => {
    const target = fs.readlinkSync(descriptor);
    // A program that outlived the removal of its database still uses the side files by name.
    if (members.includes(target.replace(/ \(deleted\)$/, ''))) return true;
    // A container or a hard link gives the file another path. No other file is asked about: its mount may hang.
    if (!linked && !names.includes(basename(target))) return false;
    const { dev, ino } = fs.statSync(descriptor);
    return files.some((file) => file.dev === dev && file.ino === ino);
  };
  const holders = new Set<number>();
  await new Pace().each(fs.readdirSync('/proc').filter(Number), (pid) => {
    const descriptors = unlessGone(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? [];
    if (descriptors.some((each) => unlessGone(() => isMember(`/proc/${pid}/fd/${each}`)))) holders.add(Number(pid));
  });
  // Other users' programs show only by their locks. Layered file systems give another device here than to `stat`.
  for (const [, pid, inode] of (unlessGone(() => fs.readFileSync('/proc/locks', 'utf8')) ?? '').matchAll(SQLITE_LOCK))
    if (files.some(({ ino }) => ino === Number(inode))) holders.add(Number(pid));
  return [...holders];
}

export async function holdersByLsof(database: string, program = '/usr/sbin/lsof'): Promise<Holders> {
  const files = membersOf(database).filter(statsOf);
  if (files.length === 0) return [];
  const lsof = await runProgram(program, ['-t', '-w', '--', ...files], { timeoutMs: LSOF_TIMEOUT_MS });
  const holders = [...new Set(String(lsof.stdout).split('\n').filter(Boolean).map(Number))];
  // It exits with 1, and says nothing, when a file is not open.
  return holders.length > 0 || lsof.ok || (lsof.exitCode === 1 && lsof.stderr.length === 0) ? holders : undefined;
}

/** Asks the system, not SQLite: an idle connection in rollback mode holds no lock and has no side file. */
export function holdersOf(database: string): Promise<Holders> {
  return process.platform === 'linux' ? holdersInProc(database) : holdersByLsof(database);
}
