import type { Compaction, Message, Note } from '../../protocol/messages.ts';
import { cap } from '../calls/cap.ts';
import carriedOver from './carried-over.md';

/** What is left of old tool output: enough to recall what it was. */
const SHRUNK_BYTES = 400;
/** Only these can be repeated for nothing. A command may have had effects. */
const REPEATABLE = ['read', 'list', 'search', 'skill'];

/** An item that was stored before a compaction, as it is sent after it. */
export function compacted(
  item: Message | Note,
  seq: number,
  { shrunkBefore, resultBytes }: Compaction,
): Message | Note {
  if (item.role === 'assistant') return { ...item, content: item.content.filter((part) => part.type !== 'reasoning') };
  if (item.role !== 'tool') return item;
  const limit = seq < shrunkBefore && !item.pinned ? SHRUNK_BYTES : resultBytes;
  if (limit === undefined || (Buffer.byteLength(item.text) <= limit && !item.images)) return item;
  return {
    ...item,
    images: undefined,
    text: `${cap(item.text, limit)}\n[Shortened to save room.${REPEATABLE.includes(item.name) ? ' Call again for the rest.' : ''}]`,
  };
}

/** The note that stands for everything before `keepFrom`. */
export function summaryNote({
  summary,
  requests = [],
  plan,
  tasks,
  pinned = [],
  standing = [],
}: Compaction): Note | undefined {
  if (summary === undefined) return undefined;
  const tagged = (tag: string, text?: string): string[] => (text ? [`<${tag}>\n${text}\n</${tag}>`] : []);
  const parts = [
    carriedOver.trim(),
    tagged('summary', summary),
    pinned.flatMap((result) => tagged('earlier-result', result)),
    standing.flatMap((text) => tagged('state', text)),
    tagged('plan', plan),
    tagged('tasks', tasks),
    requests.flatMap((request) => tagged('user-request', request)),
  ];
  return { role: 'note', kind: 'summary', text: parts.flat().join('\n\n') };
}
