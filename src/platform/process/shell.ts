import type { CommandOptions, CommandOutcome } from '../../protocol/workspace.ts';
import { MAX_TIMER_MS } from '../timing.ts';
import { liveOutput } from './live-output.ts';
import { OutputCap } from './output-cap.ts';
import { type ShellPlace, spawnShell } from './spawn-shell.ts';

const MAX_OUTPUT_BYTES = 30_000;

/** Runs a command until its shell exits, the time runs out or the signal fires. Rejects only if it cannot start. */
export async function runShell(command: string, options: CommandOptions & ShellPlace): Promise<CommandOutcome> {
  const { signal, timeoutMs, onOutput } = options;
  if (signal.aborted) return { ended: 'interrupt', output: '' };

  const cap = new OutputCap(MAX_OUTPUT_BYTES);
  const live = onOutput && liveOutput(onOutput);
  const shell = await spawnShell(command, options, (chunk) => {
    cap.add(chunk);
    live?.add(chunk);
    options.onData?.(chunk);
  });

  let stopping: Promise<CommandOutcome['ended']> | undefined;
  const stop = (why: CommandOutcome['ended']): void => {
    stopping ??= shell.stop().then(() => why);
  };
  const interrupt = (): void => stop('interrupt');
  const timer = timeoutMs === undefined ? undefined : setTimeout(stop, Math.min(timeoutMs, MAX_TIMER_MS), 'timeout');
  signal.addEventListener('abort', interrupt);
  if (signal.aborted) interrupt();

  const exitCode = await shell.exited;
  clearTimeout(timer);
  signal.removeEventListener('abort', interrupt);
  live?.flush();

  const output = cap.text();
  if (stopping) return { ended: await stopping, output };
  return exitCode === null ? { ended: 'signal', output } : { ended: 'exit', exitCode, output };
}
