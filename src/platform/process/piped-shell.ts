import type { CommandOutcome, Pipes } from '../../protocol/workspace.ts';
import { loadExeca } from './run-program.ts';
import { findShell, type ShellOptions } from './spawn-shell.ts';
import { type GroupLimits, superviseGroup } from './supervise.ts';

const KEPT_ERROR_LENGTH = 2000;

/** Runs a command that Cairn talks to over its stdin and stdout. The outcome's output is the end of its stderr. */
export async function runPiped(
  command: string,
  { connect, withhold }: Pipes,
  { cwd, env, shell = findShell(env), signal }: ShellOptions & GroupLimits,
): Promise<CommandOutcome> {
  const execa = await loadExeca();
  const allowed = Object.fromEntries(Object.entries(env).filter(([, value = '']) => !withhold(value)));
  const child = execa(shell, ['-c', command], { cwd, env: allowed, detached: true, buffer: false });
  let output = '';
  const keep = (chunk: Buffer): void => {
    output = (output + chunk).slice(-KEPT_ERROR_LENGTH);
  };
  if (child.pid !== undefined) {
    // A broken pipe is reported as the exit that caused it.
    child.stdin.on('error', () => {});
    connect(child.stdin, child.stdout);
  }
  const { stopped, exitCode } = await superviseGroup(child, [[child.stderr, keep]], { signal });
  child.stdin.destroy();
  child.stdout.destroy();
  if (stopped) return { ended: stopped, output };
  return exitCode === null ? { ended: 'signal', output } : { ended: 'exit', exitCode, output };
}
