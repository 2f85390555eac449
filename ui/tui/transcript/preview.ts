import type { Entry } from '../../../src/index.ts';
import type { Theme } from '../../text/theme.ts';
import type { ToolLookup } from './blocks.ts';
import { type Stored, Transcript } from './transcript.ts';

/** The end of a conversation, as the transcript would show it. While it is `working`, its last calls have yet to end. */
export function previewEntries(
  entries: Entry[],
  toolInfo: ToolLookup,
  width: number,
  height: number,
  theme: Theme,
  working: boolean = false,
): string[] {
  const before = (end: number | undefined, limit: number): Stored[] => {
    const seq = end ?? entries.length;
    const start = Math.max(0, seq - limit);
    return entries.slice(start, seq).map((entry, offset) => ({ seq: start + offset, entry }));
  };
  const transcript = new Transcript({ before, toolInfo }, { expandKey: '' });
  for (let index = -1; working; index -= 1) {
    const block = transcript.block(index);
    if (block?.kind !== 'calls') break;
    for (const call of block.calls) if (!call.result) call.phase = 'pending';
  }
  const rows = transcript.rows({
    width,
    height,
    theme,
    expanded: false,
    now: 0,
  });
  return rows[0] === '' ? rows.slice(1) : rows;
}
