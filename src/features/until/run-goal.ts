import { randomBytes } from 'node:crypto';
import { plainText } from '../../platform/process/plain-text.ts';
import { RefusedError } from '../../protocol/errors.ts';
import type { Turn } from '../../protocol/turn.ts';
import type { Workspace } from '../../protocol/workspace.ts';

const MAX_MINUTES = 30;

/** Runs the user's command as a `bash` call that needs no approval: deny rules, plan mode, hooks and undo still apply. */
export async function runGoal(
  command: string,
  workspace: Workspace,
  turn: Turn,
): Promise<{ ok?: boolean; text: string; refused?: boolean }> {
  const id = `until_${randomBytes(6).toString('hex')}`;
  const touches = { command };
  try {
    await turn.permit({ tool: 'bash', subject: command, touches, approved: true });
    return await turn.perform(
      { id, name: 'bash', args: { command }, subject: command, touches, readOnly: false },
      async () => {
        const { exitCode, ended, output } = await workspace.run(command, {
          signal: turn.signal,
          timeoutMs: MAX_MINUTES * 60_000,
        });
        const ending =
          ended === 'timeout'
            ? `Stopped after ${MAX_MINUTES} minutes`
            : `Exit code ${exitCode ?? 'none: it was killed'}`;
        const text = plainText(output).trim();
        return {
          ok: exitCode === 0,
          text: `${text}\n[${ending}]`.trimStart(),
          display: { kind: 'output', text, exitCode },
        };
      },
    );
  } catch (error) {
    if (error instanceof RefusedError) return { refused: true, text: error.message };
    throw error;
  }
}
