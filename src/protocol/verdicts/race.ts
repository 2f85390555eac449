import type { Display } from '../display.ts';

export const MOST_ATTEMPTS = 8;

/** One attempt of a race, as far as it has got. */
export interface RaceAttempt {
  sessionId: string;
  /** `provider/model`. */
  model: string;
  state: 'running' | 'waiting' | 'finished' | 'grading' | 'graded' | 'stopped' | 'failed';
  /** Its session's label. An attempt is green or red only by the evidence. */
  outcome: 'unlabeled' | 'green' | 'red' | 'abandoned' | 'error';
  /** What it is doing now. */
  doing?: string;
  /** Why it cannot win. */
  out?: string;
  /** The project's checks. Absent when none ran. */
  checks?: 'passed' | 'failed' | 'failed before';
  /** How many tests pass on its code that did not pass before the race. */
  newlyPassing?: number;
  /** The other attempts' tests that could be run on its code. */
  rivalTests?: { passed: number; total: number };
  files: number;
  added: number;
  removed: number;
  /** US dollars; absent when the price is unknown. */
  cost?: number;
}

/** A race, each time that it moves on. The last has the result. */
export interface RaceEvent {
  type: 'race';
  prompt: string;
  stage: 'running' | 'grading' | 'ended';
  attempts: RaceAttempt[];
  winner: string | null;
  /** What decided it, or why nothing did. */
  verdict?: string;
  /** The attempt that has just been applied, and whose messages have joined the conversation. */
  applied?: string;
  /** US dollars for all of it so far. */
  cost?: number;
}

/** An attempt's evidence in words, the same in every front end. */
export function evidenceOf({
  checks,
  newlyPassing,
  rivalTests,
  files,
  added,
  removed,
}: RaceAttempt): Record<'checks' | 'own' | 'rivals' | 'change', string> {
  return {
    checks: { passed: '✓', failed: '✗', 'failed before': 'as before', none: '–' }[checks ?? 'none'],
    own: newlyPassing === undefined ? '–' : newlyPassing === 0 ? 'none new' : `${newlyPassing} new pass`,
    rivals: rivalTests?.total ? `${rivalTests.passed} of ${rivalTests.total}` : '–',
    change: files > 0 ? `+${added} −${removed}` : '',
  };
}

export function raceTable({ attempts, winner }: RaceEvent): Display {
  const rows = attempts.map((attempt, index) => {
    const { checks, own, rivals, change } = evidenceOf(attempt);
    const { sessionId, model, out = '' } = attempt;
    return [`${index + 1}${sessionId === winner ? ' ★' : ''}`, model, sessionId, checks, own, rivals, change, out];
  });
  return { kind: 'table', header: ['', 'model', 'session', 'checks', 'own tests', 'rivals’', 'change', ''], rows };
}
