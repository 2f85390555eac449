import type { Note } from '../../protocol/messages.ts';
import { MODE_SUMMARIES, type Mode } from '../../protocol/modes.ts';
import type { Sent } from '../history.ts';
import planMode from '../notes/plan-mode.md';
import workingMode from '../notes/working-mode.md';

/**
 * The note that brings the model up to date with the mode, if it needs one.
 * A model that has been told nothing assumes that it may work, as in `startedIn`.
 */
export function modeNote(items: readonly Sent[], mode: Mode, startedIn: Mode): Note | undefined {
  const kind = `mode:${mode}`;
  const told = items.findLast((item): item is Note => item.role === 'note' && item.kind.startsWith('mode:'));
  if (told ? told.kind === kind : mode !== 'plan' && (mode === startedIn || items.length <= 1)) return undefined;
  const text = workingMode.replace('$MODE', mode).replace('$SUMMARY', MODE_SUMMARIES[mode].toLowerCase());
  return { role: 'note', kind, text: (mode === 'plan' ? planMode : text).trim() };
}
