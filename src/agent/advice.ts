import type { NoticeEvent } from '../protocol/events.ts';
import cutReply from './notes/cut-reply.md';
import doubtfulCall from './notes/doubtful-call.md';
import emptyReply from './notes/empty-reply.md';
import garbledCall from './notes/garbled-call.md';
import lastSteps from './notes/last-steps.md';
import repeatedCall from './notes/repeated-call.md';
import type { Advice } from './state.ts';

/** How the machine's advice is put to the model, and how the user hears of it. */
export function wordingOf(advice: Advice): { note: string; notice: NoticeEvent } {
  const said = (note: string, text: string): ReturnType<typeof wordingOf> => ({
    note,
    notice: { type: 'notice', level: 'warning', text },
  });
  const count = 'attempt' in advice ? ` (${advice.attempt} of ${advice.of})` : '';
  switch (advice.kind) {
    case 'cut':
      return said(cutReply, `The reply was cut off at the model's output limit. Asking it to go on${count}.`);
    case 'empty':
      return said(emptyReply, `The model sent an empty reply. Asking again${count}.`);
    case 'garbled':
      return said(garbledCall, `The model wrote a call that cannot be read. Asking for it again${count}.`);
    case 'doubtful':
      return said(doubtfulCall, 'The reply holds what may be a call. It was not run; asking what the model meant.');
    case 'repeated-call':
      return said(repeatedCall, 'The model keeps repeating a call that gives the same result. Telling it so.');
    case 'last-steps': {
      const steps = advice.left === 1 ? '1 step' : `${advice.left} steps`;
      return said(lastSteps.replace('$STEPS', steps), `${steps} left before the limit. Telling the model to wrap up.`);
    }
  }
}
