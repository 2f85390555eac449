import { stripVTControlCharacters } from 'node:util';
import type { Agent } from '../agent/agent.ts';
import { messageOf } from '../protocol/errors.ts';
import type { ShellRun } from '../protocol/events.ts';
import type { CommandOutcome, Workspace } from '../protocol/workspace.ts';

/** Runs the user's own `!command`, which needs no approval, and shares its output with the model. */
export function runShellCommand(command: string, workspace: Workspace, agent: Agent): Promise<void> {
  return agent.operate({ name: '!' }, async ({ signal, emit }, id) => {
    const began = performance.now();
    emit({ type: 'shell_start', id, command });
    const { exitCode, ended, output } = await workspace
      .run(command, { signal, onOutput: (delta) => emit({ type: 'shell_output', id, delta }) })
      .catch((error: unknown): CommandOutcome => ({ ended: 'signal', output: messageOf(error) }));
    const run: ShellRun = { command, output, exitCode, ms: Math.round(performance.now() - began) };
    const status = ended === 'exit' ? `exit ${exitCode}` : 'stopped';
    agent.note(
      'command',
      `The user ran a command (${status}).\n$ ${command}\n${stripVTControlCharacters(output)}`,
      run,
    );
    emit({ type: 'shell_result', id, ...run });
  });
}
