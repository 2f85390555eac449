import type { CommandOptions, CommandOutcome } from '../../protocol/workspace.ts';
import { liveOutput } from './live-output.ts';
import { OutputCap } from './output-cap.ts';
import { type ShellOptions, spawnShell } from './spawn-shell.ts';

const MAX_OUTPUT_BYTES = 30_000;

/** Runs a command until its shell exits, the time runs out or the signal fires. Rejects only if it cannot start. */
export async function runShell(command: string, options: CommandOptions & ShellOptions): Promise<CommandOutcome> {
  const { signal, onOutput } = options;
  if (signal.aborted) return { ended: 'interrupt', output: '' };
  if (options.pipes) return (await import('./piped-shell.ts')).runPiped(command, options.pipes, options);
  if (options.terminal) return (await import('./terminal-shell.ts')).runInTerminal(command, options.terminal, options);

  const cap = new OutputCap(MAX_OUTPUT_BYTES);
  const live = onOutput && liveOutput(onOutput);
  const { stopped, exitCode, signalCode } = await spawnShell(command, options, (chunk) => {
    cap.add(chunk);
    live?.add(chunk);
    options.onData?.(chunk);
  });
  live?.flush();

  const output = cap.text();
  if (stopped) return { ended: stopped, output };
  return exitCode === null
    ? { ended: 'signal', signal: signalCode ?? undefined, output }
    : { ended: 'exit', exitCode, output };
}
