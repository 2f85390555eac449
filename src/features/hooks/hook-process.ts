import { OutputCap } from '../../platform/process/output-cap.ts';
import { loadExeca } from '../../platform/process/run-program.ts';
import { findShell, type ShellOptions } from '../../platform/process/spawn-shell.ts';
import { superviseGroup } from '../../platform/process/supervise.ts';
import { messageOf } from '../../protocol/errors.ts';

export interface HookOptions extends ShellOptions {
  input: string;
  seconds: number;
  /** Of each output stream. */
  maxBytes: number;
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

/** Runs one of the user's own commands with text on its stdin. Never rejects. */
export async function runHookProcess(command: string, options: HookOptions): Promise<HookOutcome> {
  try {
    return await run(command, options);
  } catch (error) {
    return { ending: `could not start (${messageOf(error)})`, stdout: '', stderr: '' };
  }
}

async function run(command: string, { cwd, env, input, seconds, maxBytes, signal }: HookOptions): Promise<HookOutcome> {
  const execa = await loadExeca();
  signal?.throwIfAborted();
  const shell = findShell(env);
  // Given a socket as its stdin, bash takes itself for a remote shell and reads ~/.bashrc.
  const args = [...(shell.endsWith('bash') ? ['--norc'] : []), '-c', command];
  const child = execa(shell, args, { cwd, env, input, detached: true, buffer: false });
  const [stdout, stderr] = [new OutputCap(maxBytes), new OutputCap(maxBytes)];
  const { stopped, exitCode, signalCode } = await superviseGroup(
    child,
    [
      [child.stdout, (chunk: Buffer): void => stdout.add(chunk)],
      [child.stderr, (chunk: Buffer): void => stderr.add(chunk)],
    ],
    { signal, timeoutMs: seconds * 1000 },
  );

  const output = { stdout: stdout.text().trim(), stderr: stderr.text().trim() };
  if (stopped) return { ending: stopped === 'timeout' ? `timed out after ${seconds} s` : 'was interrupted', ...output };
  if (exitCode === null) return { ending: `was killed by ${signalCode}`, ...output };
  return { exitCode, ending: `exited with ${exitCode}`, ...output };
}
