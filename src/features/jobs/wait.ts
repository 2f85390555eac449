import { setTimeout as delay } from 'node:timers/promises';
import { runInNewContext } from 'node:vm';
import { CairnError } from '../../protocol/errors.ts';
import type { Job } from './job.ts';

const POLL_MS = 50;
const MATCH_MS = 1000;
/** After a match, the rest of a burst of output gets this many looks to arrive. */
const SETTLING_POLLS = 6;

export interface WaitOptions {
  ms: number;
  /** Ends the wait once it appears: as written, or as a regular expression. */
  until?: string;
  /** Ends the wait once the job has printed something, and then nothing for this long. */
  quietMs?: number;
}

function appears(pattern: string, text: string): boolean {
  if (text.includes(pattern)) return true;
  let expression: RegExp;
  try {
    expression = new RegExp(pattern.replace(/^\(\?i\)/, ''), pattern.startsWith('(?i)') ? 'im' : 'm');
  } catch {
    return false;
  }
  try {
    return runInNewContext('expression.test(text)', { expression, text }, { timeout: MATCH_MS }) === true;
  } catch {
    throw new CairnError('The pattern in until takes too long to match. Send a simpler one. The job is unaffected.');
  }
}

/** Waits no longer than the job runs. Resolves to whether the pattern appeared. */
export async function waitFor(job: Job, { ms, until, quietMs }: WaitOptions, signal: AbortSignal): Promise<boolean> {
  const deadline = performance.now() + ms;
  let seen = job.pieces;
  let printedAt: number | undefined;
  let text: string | undefined;
  let matchedPolls = 0;
  for (;;) {
    // Never a race with `job.ended`, which would keep every one of a long wait's promises.
    await delay(POLL_MS, undefined, { signal }).catch(() => {});
    const [now, before] = [performance.now(), text];
    text = until && job.freshOutput();
    if (until && text !== undefined)
      matchedPolls = (text === before ? matchedPolls > 0 : appears(until, text)) ? matchedPolls + 1 : 0;
    if (job.pieces !== seen) [seen, printedAt] = [job.pieces, now];
    const settled = matchedPolls > (text === before ? 1 : SETTLING_POLLS);
    const quiet = quietMs !== undefined && printedAt !== undefined && now - printedAt >= quietMs;
    if (settled || quiet || job.ending || signal.aborted || now >= deadline) return matchedPolls > 0;
  }
}
