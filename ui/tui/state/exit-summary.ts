import { renderDisplay } from '../../text/display.ts';
import { createTheme } from '../../text/theme.ts';
import type { Controller } from './controller.ts';

/** What stays in the terminal's scrollback: the last answer, and the way back. */
export function exitSummary({ cairn, session, transcript, screen }: Controller, resumable: boolean = true): string {
  const { columns, theme: painted } = screen.getState();
  const theme = createTheme(painted.name, painted.depth);
  const { stored, options } = session;
  const text = transcript.lastAnswer();
  const kept = resumable && stored.saved && options.save !== false && !cairn.storeError;
  const parts = [
    text && renderDisplay({ kind: 'markdown', text }, columns, theme).join('\n'),
    kept && `${theme.muted('Resume with')} cairn -r ${session.id}`,
  ];
  return parts.map((part) => (part ? `\n${part}\n` : '')).join('');
}
