import type { Activity, AgentEvent } from '../../../src/index.ts';

/** What the activity rule reports while something runs. Times are milliseconds since 1970. */
export interface Progress {
  label: string;
  since: number;
  retry?: { at: number; attempt: number; of: number; reason: string };
}

const LABELS: Record<Exclude<Activity, 'idle'>, string> = {
  streaming: 'Thinking',
  approving: 'Waiting for you',
  executing: 'Working',
  checking: 'Checking',
  compacting: 'Compacting',
  stopping: 'Stopping',
};

function labelOf(event: AgentEvent): string | undefined {
  if (event.type === 'state' && event.state !== 'idle') return LABELS[event.state];
  if (event.type === 'reasoning') return LABELS.streaming;
  if (event.type === 'text') return 'Writing';
  if (event.type === 'progress') return event.text;
  return event.type === 'composing' ? `Preparing ${event.name}` : undefined;
}

export function progressAtStart(now: number): Progress {
  return { label: LABELS.streaming, since: now };
}

/** The turn's progress after an event: the same object when nothing changed, so that a delta causes no render. */
export function progressAfter(progress: Progress, event: AgentEvent, now: number): Progress {
  // Each step has its own clock, so time spent on a question is in none of them.
  const since = event.type === 'state' ? now : progress.since;
  if (event.type === 'retry') {
    const { attempt, of, reason, delayMs } = event;
    return { label: LABELS.streaming, since, retry: { at: now + delayMs, attempt, of, reason } };
  }
  const label = labelOf(event);
  return !label || (label === progress.label && since === progress.since && !progress.retry)
    ? progress
    : { label, since };
}
