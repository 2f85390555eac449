import { callsOf, type Entry, isCutAnswer, textOf } from '../../protocol/messages.ts';
import type { ToolInfo, ToolKind } from '../../protocol/tool.ts';

/** The notes with which a check sends the model back. */
const SENT_BACK = ['checks', 'proof', 'unrun-tests', 'hook', 'until', 'open-tasks'];
const CHANGES_FILES: ToolKind[] = ['edit', 'move', 'delete'];

/**
 * A turn's last reply, joined to the cut-off ones that it goes on from. Where a check sent the model back and it only
 * explained itself, the answer that it had given still stands, and comes first.
 */
export function answerOf(entries: readonly Entry[], toolInfo: (name: string) => ToolInfo): string {
  let standing: string[] = [];
  let last = '';
  let isAnswer = false;
  let isCut = false;
  for (const entry of entries) {
    if (entry.role === 'user') [standing, isAnswer, isCut] = [[], false, false];
    if (entry.role === 'note' && isAnswer && SENT_BACK.includes(entry.kind)) standing.push(last);
    if (entry.role !== 'assistant') continue;
    const calls = callsOf(entry);
    if (calls.some(({ name }) => CHANGES_FILES.includes(toolInfo(name).kind))) standing = [];
    [last, isAnswer, isCut] = [(isCut ? last : '') + textOf(entry), calls.length === 0, isCutAnswer(entry)];
  }
  return [...new Set([...standing, last])].filter(Boolean).join('\n\n');
}
