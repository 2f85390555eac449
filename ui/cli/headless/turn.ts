import { type AgentEvent, type DoneReason, type Input, isMessage, type Session, toTrace } from '../../../src/index.ts';
import type { Flags } from '../flags.ts';
import { print, printJson, warn } from '../output.ts';
import { closingLines, progressLine, unfinishedJobs } from './progress.ts';

export const EXIT_STATUS: Record<DoneReason, number> = {
  finished: 0,
  failed: 1,
  limit: 3,
  checks: 3,
  interrupted: 130,
};

/** `done` is the last line of `--json`, so what a session emits while it closes is left out, as is a second `done`. */
let ended = false;

/** An event as `--json` wants it, or as progress on stderr. */
export function reportEvent(event: AgentEvent, { json }: Pick<Flags, 'json'>): void {
  // A headless run is its one command, so a list of those that are running says nothing.
  if (event.type === 'operations') return;
  if (json && !ended) process.stdout.write(`${JSON.stringify(event)}\n`);
  ended ||= event.type === 'done' && !event.parentCallId;
  const line = json ? undefined : progressLine(event);
  if (line) warn(line);
}

/** For work that is no turn of the session's own, and yet is reported as one. */
export function reportStart({ id }: Session, flags: Pick<Flags, 'json'>): void {
  ended = false;
  reportEvent({ type: 'session', id }, flags);
}

/** `--json` ends with `done` even when no turn ran, so that a script has one place to look. */
export function reportEnd(reason: DoneReason, flags: Pick<Flags, 'json'>, error?: string): void {
  reportEvent({ type: 'done', reason, error, refused: [], ms: Math.round(performance.now()) }, flags);
}

/** Runs one turn, prints its answer, and resolves to the exit status. */
export async function runTurn(session: Session, input: Input, flags: Flags, signal: AbortSignal): Promise<number> {
  if (signal.aborted) return EXIT_STATUS.interrupted;
  ended = false;
  signal.addEventListener('abort', () => session.send({ type: 'interrupt' }));
  const done = await session.finish(input);
  for (const line of [...unfinishedJobs(session.jobs.list()), ...closingLines(done)]) warn(line);
  if (flags.trace) {
    const entries = session.stored.since(0).map(({ entry }) => entry);
    printJson(await toTrace(entries.filter(isMessage)));
  } else if (!flags.json && done.output !== undefined) printJson(done.output);
  else if (!flags.json && done.text && (done.reason === 'finished' || done.reason === 'checks')) print(done.text);
  return EXIT_STATUS[done.reason];
}
