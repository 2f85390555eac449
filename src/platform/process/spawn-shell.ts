import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync } from 'node:fs';
import { Socket } from 'node:net';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { CairnError, codeOf, messageOf } from '../../protocol/errors.ts';
import { openOutputPipe } from './output-pipe.ts';
import { endGroup, endGroupOnExit, forgetGroupWhenEmpty } from './process-group.ts';

/** Nobody can answer an editor, a pager or a password prompt. `false` makes git give up rather than commit blindly. */
const UNATTENDED = {
  EDITOR: 'false',
  VISUAL: 'false',
  GIT_EDITOR: 'false',
  GIT_SEQUENCE_EDITOR: 'false',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_TERMINAL_PROMPT: '0',
};

/** With both streams on one descriptor their order is exact. An outer shell joins them, so the command is untouched. */
const JOIN_STREAMS = 'exec "$0" -c "$1" 2>&1';

export interface ShellPlace {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Unless given, the bash on the PATH. */
  shell?: string;
}

export interface RunningShell {
  /** The exit code, or null after a signal. Settles once the shell has exited and its output has been passed on. */
  exited: Promise<number | null>;
  /** Ends the shell and everything that it started. */
  stop(): Promise<void>;
}

/** Starts a command with no stdin and no terminal, in a process group that ends with Cairn at the latest. */
export async function spawnShell(
  command: string,
  { cwd, env, shell = findShell(env) }: ShellPlace,
  onData: (chunk: Buffer) => void,
): Promise<RunningShell> {
  const pipe = await openOutputPipe();
  try {
    const child = spawn(shell, ['-c', JOIN_STREAMS, shell, command], {
      cwd,
      env: { ...env, ...UNATTENDED },
      stdio: ['ignore', pipe?.writeFd ?? 'pipe', 'ignore'],
      detached: true,
    });
    const { pid } = child;
    if (pid === undefined) throw (await once(child, 'error'))[0];
    endGroupOnExit(pid);
    const exited = follow(child, pipe?.reader ?? child.stdout, onData).finally(() => forgetGroupWhenEmpty(pid));
    return { exited, stop: () => endGroup(pid) };
  } catch (error) {
    throw new CairnError(whyNotStarted(error, cwd), { cause: error });
  } finally {
    if (pipe) closeSync(pipe.writeFd);
  }
}

/** Waits for the shell rather than for its output to close, which a background process can hold open. */
async function follow(
  child: ChildProcess,
  stdout: Readable | null,
  onData: (chunk: Buffer) => void,
): Promise<number | null> {
  stdout?.on('data', onData);
  await once(child, 'exit');
  // All that the shell wrote is in the kernel's buffer by now, and one full turn of the event loop reads it.
  await nextTurn();
  await nextTurn();
  // Closing the stream would kill a background process with SIGPIPE, so what it writes is read and dropped.
  stdout?.off('data', onData).resume();
  if (stdout instanceof Socket) stdout.unref();
  return child.exitCode;
}

export function findShell(env: NodeJS.ProcessEnv): string {
  return findProgram('bash', `${env.PATH ?? ''}${delimiter}/bin`) ?? '/bin/sh';
}

export function findProgram(name: string, searchPath: string): string | undefined {
  const folders = searchPath.split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

function whyNotStarted(error: unknown, cwd: string): string {
  if (!existsSync(cwd)) return `The working folder ${cwd} no longer exists. Restore it, or start Cairn in another.`;
  if (codeOf(error) === 'E2BIG') return 'The command is too long for the system. Put it in a script file and run that.';
  return `The shell could not be started: ${messageOf(error)}`;
}
