import type { AgentEvent, DoneReason } from '../../../src/protocol/events.ts';
import type { Input } from '../../../src/protocol/inputs.ts';
import { isMessage, textOf } from '../../../src/protocol/messages.ts';
import type { LiveSession } from '../../../src/runtime/session.ts';
import type { Flags } from '../flags.ts';
import { print, printJson, warn } from '../output.ts';
import { closingLines, progressLine } from './progress.ts';

export const EXIT_STATUS: Record<DoneReason, number> = {
  finished: 0,
  failed: 1,
  limit: 3,
  checks: 3,
  interrupted: 130,
};

/** An event as `--json` wants it, or as progress on stderr. */
export function reportEvent(event: AgentEvent, { json }: Pick<Flags, 'json'>): void {
  if (json) process.stdout.write(`${JSON.stringify(event)}\n`);
  const line = json ? undefined : progressLine(event);
  if (line) warn(line);
}

/** `--json` ends with `done` even when no turn ran, so that a script has one place to look. */
export function reportEnd(reason: DoneReason, flags: Pick<Flags, 'json'>, error?: string): void {
  reportEvent({ type: 'done', reason, error, refused: [], ms: Math.round(performance.now()) }, flags);
}

/** Runs one turn, prints its answer, and resolves to the exit status. */
export async function runTurn(session: LiveSession, input: Input, flags: Flags, signal: AbortSignal): Promise<number> {
  if (signal.aborted) return EXIT_STATUS.interrupted;
  const { stored } = session;
  const start = stored.end;
  signal.addEventListener('abort', () => session.send({ type: 'interrupt' }));
  const done = await session.finish(input);
  for (const line of closingLines(done)) warn(line);
  if (flags.trace) {
    const { toTrace } = await import('../../../src/providers/trace.ts');
    printJson(
      toTrace(
        stored
          .since(0)
          .map(({ entry }) => entry)
          .filter(isMessage),
      ),
    );
  } else if (!flags.json && (done.reason === 'finished' || done.reason === 'checks')) {
    const reply = stored.last('assistant');
    if (reply && reply.seq >= start && textOf(reply.entry)) print(textOf(reply.entry));
  }
  return EXIT_STATUS[done.reason];
}
