import { randomBytes } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import type { Agent } from '../agent/agent.ts';
import { maskKeys, streamMasker } from '../config/secrets.ts';
import { messageOf } from '../protocol/errors.ts';
import type { CommandOutcome, Workspace } from '../protocol/workspace.ts';

export interface UserCommand {
  command: string;
  workspace: Workspace;
  agent: Pick<Agent, 'emit' | 'note'>;
  secrets: readonly string[];
  signal: AbortSignal;
}

/** Runs the user's own `!command`, which needs no approval, and shares its output with the model. */
export async function runUserCommand({ command, workspace, agent, secrets, signal }: UserCommand): Promise<void> {
  const id = `user_${randomBytes(6).toString('hex')}`;
  const subject = maskKeys(command, secrets);
  const began = performance.now();
  const mask = streamMasker(secrets);
  agent.emit({ type: 'tool_call', id, name: '!', args: { command: subject }, subject });
  agent.emit({ type: 'tool_start', id });
  const { exitCode, ended, output } = await workspace
    .run(command, { signal, onOutput: (text) => agent.emit({ type: 'tool_output', id, delta: mask(text) }) })
    .catch((error: unknown): CommandOutcome => ({ ended: 'signal', output: messageOf(error) }));
  const text = maskKeys(output, secrets);
  const status = ended === 'exit' ? `exit ${exitCode}` : 'stopped';
  agent.note('command', `The user ran a command (${status}).\n$ ${subject}\n${stripVTControlCharacters(text)}`);
  const ms = Math.round(performance.now() - began);
  const display = { kind: 'output', text, exitCode } as const;
  agent.emit({ type: 'tool_result', id, name: '!', ok: exitCode === 0, text, subject, display, ms });
}
