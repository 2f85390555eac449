import { existsSync } from 'node:fs';
import type { Agent } from '../../agent/agent.ts';
import type { Foreground, MovableOutcome } from '../../features/jobs/index.ts';
import { plainText } from '../../platform/process/plain-text.ts';
import { shellQuote } from '../../platform/process/quote.ts';
import type { Environment } from '../../protocol/environment.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { ShellRun } from '../../protocol/events.ts';

/** The user writes in their own shell's syntax. A service account's `nologin` or `false` is no shell. */
function inOwnShell(command: string, { SHELL = '' }: Environment): string {
  const usable = existsSync(SHELL) && !/\/(nologin|false)$/.test(SHELL);
  return usable ? `exec ${shellQuote(SHELL)} -c ${shellQuote(command)}` : command;
}

/** Runs the user's own `!command`, which needs no approval, and shares its output with the model. */
export function runShellCommand(
  command: string,
  env: Environment,
  foreground: Foreground,
  agent: Agent,
): Promise<void> {
  return agent.operate({ name: '!' }, async ({ signal, emit }, id) => {
    const began = performance.now();
    emit({ type: 'shell_start', id, command });
    const onOutput = (delta: string): void => emit({ type: 'shell_output', id, delta });
    const { exitCode, ended, output, job } = await foreground
      .run(inOwnShell(command, env), { signal, onOutput }, command)
      .catch((error: unknown): MovableOutcome => ({ ended: 'signal', output: messageOf(error) }));
    const run: ShellRun = { command, output, exitCode, job: job?.id, ms: Math.round(performance.now() - began) };
    const status = job ? `it runs on as job ${job.id}` : ended === 'exit' ? `exit ${exitCode}` : 'stopped';
    agent.note('command', `The user ran a command (${status}).\n$ ${command}\n${plainText(output)}`, run);
    emit({ type: 'shell_result', id, ...run });
  });
}
