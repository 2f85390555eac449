import { existsSync } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import type { ExecaMethod } from 'execa';
import type { Environment } from '../../protocol/environment.ts';
import { withDeadline } from '../timing.ts';

const DEFAULTS = {
  extendEnv: false,
  reject: false,
  stripFinalNewline: false,
  verbose: 'none',
  // It would install signal handlers of its own. What must end with Cairn is in `process-group.ts`.
  cleanup: false,
} as const;

const DEFAULT_MAX_BYTES = 1024 * 1024;

export interface ProgramOptions {
  cwd?: string;
  /** The whole environment. Cairn's own unless given. */
  env?: Environment;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Its standard input. It has none unless given. */
  input?: string;
  /** It is stopped once it has printed more than this on either stream. 1 MB unless given. */
  maxBytes?: number;
}

export interface ProgramOutcome {
  /** Absent when it was ended by a signal, or never started. */
  exitCode?: number;
  /** It exited with 0, in time and within `maxBytes`. */
  ok: boolean;
  notFound: boolean;
  truncated: boolean;
  stdout: Buffer;
  stderr: Buffer;
}

/** execa refuses to start anything from a folder that has been deleted. */
function currentFolder(): string {
  try {
    return existsSync(process.cwd()) ? process.cwd() : '/';
  } catch {
    return '/';
  }
}

/** execa with Cairn's defaults. It takes 35 ms and 10 MB to load, so nothing imports it statically. */
export async function loadExeca(): Promise<ExecaMethod<typeof DEFAULTS>> {
  const { execa } = await import('execa');
  return execa({ ...DEFAULTS, cwd: currentFolder() });
}

/** Runs a program to its end, with no shell, and collects what it prints. Its failure is in the outcome. */
export async function runProgram(
  program: string,
  args: readonly string[],
  {
    cwd = currentFolder(),
    env,
    signal = new AbortController().signal,
    timeoutMs,
    input,
    maxBytes = DEFAULT_MAX_BYTES,
  }: ProgramOptions = {},
): Promise<ProgramOutcome> {
  const execa = await loadExeca();
  const cancelSignal = timeoutMs === undefined ? signal : withDeadline(signal, timeoutMs);
  const child = execa(program, args, {
    cwd,
    env,
    ...(input === undefined ? { stdin: 'ignore' } : { input }),
    encoding: 'buffer',
    cancelSignal,
    maxBuffer: maxBytes,
  });
  for (const stream of [child.stdout, child.stderr]) {
    // Even after stopping a program, execa waits for its output, which something that it started may hold open.
    addAbortSignal(cancelSignal, stream);
    // At `maxBuffer` execa only closes the stream, which does not stop a program that has gone quiet.
    stream.once('close', () => stream.readableEnded || child.kill());
  }
  const { exitCode, failed, code, isMaxBuffer, stdout, stderr } = await child;
  return {
    exitCode,
    ok: !failed,
    notFound: code === 'ENOENT',
    truncated: isMaxBuffer,
    stdout: Buffer.from(stdout ?? []),
    stderr: Buffer.from(stderr ?? []),
  };
}
