import { type Compaction, type ToolMessage, textOf } from '../../protocol/messages.ts';
import { cap } from '../calls/cap.ts';
import type { Sent } from '../history.ts';
import { BYTES_PER_TOKEN, textTokens } from '../prompt/tokens.ts';

const MAX_REQUESTS = 3;
/** Less of a result than this would tell the model nothing. */
const MIN_PINNED_TOKENS = 100;

type CarriedOver = Pick<Compaction, 'requests' | 'plan' | 'tasks'>;

/** The latest request whatever its size, and the ones before it while they fit, since it may only be steering. */
function latestRequests(all: string[], room: number): string[] {
  let left = room;
  const kept: string[] = [];
  for (const request of all.slice(-MAX_REQUESTS).reverse()) {
    left -= textTokens(request);
    if (left < 0 && kept.length > 0) break;
    kept.unshift(request);
  }
  return kept;
}

/** A skill that the user loaded by its command is an attachment of their prompt. */
function pinnedIn(item: Sent): string[] {
  if (item.role === 'tool') return item.pinned ? [`${item.name} ${item.subject ?? ''}\n${item.text}`] : [];
  const attachments = item.role === 'user' ? item.content.slice(1) : [];
  return attachments.flatMap((part) => (part.type === 'text' && part.text.startsWith('<skill ') ? [part.text] : []));
}

/** The pinned results among these items and from the summary before. The latest get the room first. */
export function pinnedResults(cut: readonly Sent[], earlier: readonly string[] = [], room: number): string[] {
  const results = cut.flatMap(pinnedIn);
  const kept: string[] = [];
  let left = room;
  for (const result of new Set([...earlier, ...results].reverse())) {
    if (left < MIN_PINNED_TOKENS) break;
    kept.unshift(cap(result, Math.floor(left * BYTES_PER_TOKEN)));
    left -= textTokens(result);
  }
  return kept;
}

/** What must outlast a summary word for word, from the items that it replaces and from the one before. */
export function carryOver(
  cut: readonly Sent[],
  kept: readonly Sent[],
  earlier: CarriedOver | undefined,
  room: number,
): CarriedOver {
  const lastShown = (name: string): ToolMessage['display'] =>
    cut.findLast((item): item is ToolMessage => item.role === 'tool' && item.name === name && item.ok)?.display;
  const [plan, todos] = [lastShown('propose_plan'), lastShown('todo')];
  const all = [...(earlier?.requests ?? []), ...cut.flatMap((item) => (item.role === 'user' ? [textOf(item)] : []))];
  const superseded = kept.some((item) => item.role === 'user');
  return {
    requests: latestRequests(superseded ? all.filter((request) => textTokens(request) <= room) : all, room),
    plan: plan?.kind === 'markdown' ? plan.text : earlier?.plan,
    tasks:
      todos?.kind === 'todos'
        ? todos.items.map(({ status, text }) => `[${status}] ${text}`).join('\n')
        : earlier?.tasks,
  };
}
