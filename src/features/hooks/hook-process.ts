import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { OutputCap } from '../../platform/process/output-cap.ts';
import { endGroup, endGroupOnExit, forgetGroupWhenEmpty } from '../../platform/process/process-group.ts';
import { findShell, type ShellPlace } from '../../platform/process/spawn-shell.ts';
import { MAX_TIMER_MS } from '../../platform/timing.ts';
import { messageOf } from '../../protocol/errors.ts';

const MAX_OUTPUT_BYTES = 10_000;

export interface HookOptions extends ShellPlace {
  input: string;
  seconds: number;
  signal?: AbortSignal;
}

export interface HookOutcome {
  /** Absent when it did not exit by itself. */
  exitCode?: number;
  /** How it ended, as the end of a sentence: "exited with 1". */
  ending: string;
  stdout: string;
  stderr: string;
}

function collect(stream: Readable): () => string {
  const cap = new OutputCap(MAX_OUTPUT_BYTES);
  stream.on('data', (chunk: Buffer) => cap.add(chunk));
  return () => {
    // Something that the hook left running may hold the stream open.
    if (stream instanceof Socket) stream.unref();
    return cap.text().trim();
  };
}

/** Runs one of the user's own commands with text on its stdin. Never rejects. */
export async function runHookProcess(command: string, options: HookOptions): Promise<HookOutcome> {
  try {
    return await run(command, options);
  } catch (error) {
    return { ending: `could not start (${messageOf(error)})`, stdout: '', stderr: '' };
  }
}

async function run(command: string, { cwd, env, input, seconds, signal }: HookOptions): Promise<HookOutcome> {
  signal?.throwIfAborted();
  // Given a socket as its stdin, bash takes itself for a remote shell and reads ~/.bashrc.
  const shell = findShell(env);
  const child = spawn(shell, [...(shell.endsWith('bash') ? ['--norc'] : []), '-c', command], {
    cwd,
    env,
    detached: true,
  });
  const { pid } = child;
  if (pid === undefined) throw (await once(child, 'error'))[0];
  endGroupOnExit(pid);
  const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
  // A hook need not read its event.
  child.stdin.on('error', () => {}).end(input);

  let stopping: Promise<string> | undefined;
  const stop = (why: string): void => {
    stopping ??= endGroup(pid).then(() => why);
  };
  const interrupt = (): void => stop('was interrupted');
  const timer = setTimeout(stop, Math.min(seconds * 1000, MAX_TIMER_MS), `timed out after ${seconds} s`);
  signal?.addEventListener('abort', interrupt);
  await once(child, 'exit');
  clearTimeout(timer);
  signal?.removeEventListener('abort', interrupt);
  await nextTurn();
  await nextTurn();
  forgetGroupWhenEmpty(pid);

  const output = { stdout: stdout(), stderr: stderr() };
  if (stopping) return { ending: await stopping, ...output };
  if (child.exitCode === null) return { ending: `was killed by ${child.signalCode}`, ...output };
  return { exitCode: child.exitCode, ending: `exited with ${child.exitCode}`, ...output };
}
