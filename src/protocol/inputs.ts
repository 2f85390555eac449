import type { UserMessage } from './messages.ts';
import type { Mode } from './modes.ts';
import type { Answer } from './questions.ts';

/** All that a front end can do to a session. */
export type Input =
  /** Starts a turn when idle; otherwise steers the running one at its next step. */
  | { type: 'prompt'; message: UserMessage }
  /** Takes back the steering that has not been delivered yet. */
  | { type: 'retract' }
  /** Starts a turn on the history as it stands. */
  | { type: 'continue' }
  | { type: 'answer'; id: string; answer: Answer }
  | { type: 'set_mode'; mode: Mode }
  /** Runs a slash command, such as `/compact`. Its answer comes as `display` and `notice` events. */
  | { type: 'command'; line: string }
  /** Runs the user's own shell command, which needs no approval, and shares its output with the model. */
  | { type: 'shell'; command: string }
  /** Stops one of the `operations`. */
  | { type: 'cancel'; id: string }
  /** Stops the turn and every operation. */
  | { type: 'interrupt' };
