import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { readPlainText } from '../../platform/fs/encoding.ts';
import { endGroup } from '../../platform/process/process-group.ts';
import { loadExeca } from '../../platform/process/run-program.ts';
import { findShell, UNATTENDED } from '../../platform/process/spawn-shell.ts';
import type { Environment } from '../../protocol/environment.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import { parseJson } from '../../protocol/json.ts';
import { processMark } from '../../store/leases.ts';
import type { Ending, JobProcess } from './job.ts';

const FORGET_AFTER_MS = 7 * 24 * 3600_000;
/** Of a log that has grown by more than this since the last read, only the end is read. */
const MAX_READ_BYTES = 4 * 2 ** 20;

const stored = z.object({
  command: z.string(),
  cwd: z.string(),
  pid: z.number().int().min(2),
  mark: z.string(),
  started: z.string(),
});

/** A job that outlives the Cairn that started it. */
export interface KeptJob {
  id: string;
  command: string;
  cwd: string;
  pid: number;
  /** An ISO time. */
  started: string;
  running: boolean;
  /** The file that its output goes to. */
  log: string;
}

export interface KeptJobs {
  /** Of every project, oldest first. */
  list(): KeptJob[];
  /** Ends it and all that it started. Resolves to the job as it was before. */
  stop(id: string): Promise<KeptJob>;
}

function readRecord(folder: string, id: string): KeptJob[] {
  const [file, log] = [path.join(folder, `${id}.json`), path.join(folder, `${id}.log`)];
  const { data } = stored.safeParse(parseJson(readPlainText(file) ?? ''));
  if (!data) return [];
  const { mark, ...job } = data;
  const running = processMark(job.pid) === mark;
  const written = fs.statSync(log, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (running || Date.now() - written < FORGET_AFTER_MS) return [{ id, ...job, running, log }];
  for (const old of [file, log]) fs.rmSync(old, { force: true });
  return [];
}

export function keptJobsIn(folder: string): KeptJobs {
  const list = (): KeptJob[] =>
    (fs.existsSync(folder) ? fs.readdirSync(folder) : [])
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => readRecord(folder, path.basename(name, '.json')))
      .sort((a, b) => a.started.localeCompare(b.started));
  return {
    list,
    async stop(id) {
      const job = list().find((candidate) => candidate.id === id);
      if (!job) throw new CairnError(`There is no kept job ${id}. cairn jobs list shows them.`);
      if (job.running) await endGroup(job.pid);
      return job;
    },
  };
}

function logReader(log: string, onData: (chunk: Buffer) => void): () => void {
  let position = 0;
  return () => {
    const size = fs.statSync(log, { throwIfNoEntry: false })?.size ?? 0;
    if (size < position) position = 0;
    if (size === position) return;
    const from = Math.max(position, size - MAX_READ_BYTES);
    const [chunk, fd] = [Buffer.alloc(size - from), fs.openSync(log, 'r')];
    fs.readSync(fd, chunk, 0, chunk.length, from);
    fs.closeSync(fd);
    if (from === position) onData(chunk);
    else onData(Buffer.concat([Buffer.from('\n[… more is in the log …]\n'), chunk.subarray(chunk.indexOf('\n') + 1)]));
    position = size;
  };
}

export interface KeptStart {
  folder: string;
  script: string;
  /** What lists show, with keys masked. */
  command: string;
  cwd: string;
  env: Environment;
}

/** Resolves to what starts a process in a session of its own, which Cairn does not end when it exits. */
export async function prepareKept({
  folder,
  script,
  command,
  cwd,
  env,
}: KeptStart): Promise<(onData: (chunk: Buffer) => void) => JobProcess> {
  const execa = await loadExeca();
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Listing forgets old ones.
  keptJobsIn(folder).list();
  return (onData) => {
    const id = `k${randomBytes(3).toString('hex')}`;
    const log = path.join(folder, `${id}.log`);
    const writer = fs.createWriteStream(log, { fd: fs.openSync(log, 'ax', 0o600) });
    const child = execa(findShell(env), ['-c', script], {
      cwd,
      env: { ...env, ...UNATTENDED },
      stdio: ['ignore', writer, writer],
      detached: true,
    });
    writer.destroy();
    const { pid } = child;
    let stopping: Promise<void> | undefined;
    if (pid !== undefined) {
      const record = { command, cwd, pid, mark: processMark(pid) ?? '', started: new Date().toISOString() };
      fs.writeFileSync(path.join(folder, `${id}.json`), JSON.stringify(record), { mode: 0o600 });
    }
    const ended = child.then(async ({ exitCode, signal, cause }): Promise<Ending> => {
      if (pid === undefined) throw new CairnError(`The shell could not be started: ${messageOf(cause)}`);
      await stopping;
      if (stopping) return { ended: 'interrupt' };
      return exitCode === undefined ? { ended: 'signal', signal } : { ended: 'exit', exitCode };
    });
    return {
      ended,
      stop() {
        if (pid !== undefined) stopping ??= endGroup(pid);
      },
      kept: { id, log, read: logReader(log, onData), release: () => child.unref() },
    };
  };
}
