import { renderDisplay } from '../../text/display.ts';
import type { Controller } from './controller.ts';

/** What stays in the terminal's scrollback: the last answer, and the way back. */
export function exitSummary({ app, conversation, transcript, store }: Controller): string {
  const { columns, theme } = store.getState();
  const { session, options } = conversation;
  const text = transcript.lastAnswer();
  const kept = session.saved && options.save !== false && !app.storeError;
  const parts = [
    text && renderDisplay({ kind: 'markdown', text }, columns, theme).join('\n'),
    kept && `${theme.muted('Resume with')} cairn -r ${session.id}`,
  ];
  return parts.map((part) => (part ? `\n${part}\n` : '')).join('');
}
