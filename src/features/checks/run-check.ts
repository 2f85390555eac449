import { randomBytes } from 'node:crypto';
import { RefusedError } from '../../protocol/errors.ts';
import type { Turn } from '../../protocol/turn.ts';
import type { Execution } from './execute.ts';
import type { KnownDefinitions } from './known-definitions.ts';

export interface CheckRequest {
  command: string;
  /** What the user is told when asked. */
  purpose: string;
  /** Needs no approval, unless what defines it has changed. */
  approved?: boolean;
}

/** Puts checks through the gate. An answer is good for as long as this lasts, which is one turn. */
export class Approvals {
  readonly #definitions: KnownDefinitions;
  readonly #answers = new Map<string, true | RefusedError>();

  constructor(definitions: KnownDefinitions) {
    this.#definitions = definitions;
  }

  /** Throws `RefusedError` on a no. */
  async permit({ command, purpose, approved }: CheckRequest, turn: Turn): Promise<void> {
    if (turn.mode() === 'plan') throw new RefusedError('No check runs in plan mode.');
    const earlier = this.#answers.get(command);
    if (earlier instanceof RefusedError) throw earlier;
    const changes = turn.mode() === 'auto' ? {} : await this.#definitions.changes([command]);
    const files = Object.keys(changes).join(', ');
    const insist = files ? `The model has changed what this check runs: ${files}.` : undefined;
    const preview = { kind: 'command', command } as const;
    try {
      await turn.permit({
        tool: 'bash',
        subject: command,
        touches: { command },
        preview,
        purpose,
        approved: approved || earlier,
        insist,
      });
    } catch (error) {
      if (error instanceof RefusedError) this.#answers.set(command, error);
      throw error;
    }
    this.#answers.set(command, true);
    if (insist) this.#definitions.approve(changes);
  }
}

/** Does permitted work as one `bash` call, so that hooks and checkpoints cover it. `report` is what they see of it. */
export async function asCommand<Outcome>(
  command: string,
  turn: Turn,
  work: () => Promise<Outcome>,
  report: (outcome: Outcome) => Pick<Execution, 'exitCode' | 'shown'>,
): Promise<{ outcome: Outcome; text: string }> {
  const id = `check_${randomBytes(6).toString('hex')}`;
  const call = { id, name: 'bash', args: { command }, subject: command, touches: { command }, readOnly: false };
  const outcomes: Outcome[] = [];
  const { text } = await turn.perform(call, async () => {
    const outcome = await work();
    outcomes.push(outcome);
    const { exitCode, shown } = report(outcome);
    return { ok: exitCode === 0, text: shown, display: { kind: 'output', text: shown, exitCode } };
  });
  for (const outcome of outcomes) return { outcome, text };
  // An extension answered in its place.
  throw new RefusedError(text);
}
