import { isCutAnswer, textOf } from '../protocol/messages.ts';
import type { StoredSession } from './stored-session.ts';

/** Enough entries for every piece of an answer that was cut off, with the notes between them. */
const LOOK_BACK = 40;

/** The text of the last reply, joined to the cut-off replies that it goes on from. */
export function lastAnswer(session: StoredSession): string {
  const last = session.last('assistant');
  if (!last) return '';
  let text = textOf(last.entry);
  for (const { entry } of session.before(last.seq, LOOK_BACK).reverse()) {
    if (entry.role === 'user') break;
    if (entry.role !== 'assistant') continue;
    if (!isCutAnswer(entry)) break;
    text = textOf(entry) + text;
  }
  return text;
}
