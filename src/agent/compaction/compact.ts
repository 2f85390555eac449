import { CairnError, messageOf } from '../../protocol/errors.ts';
import type { Compaction } from '../../protocol/messages.ts';
import type { Turn } from '../../protocol/turn.ts';
import { cap } from '../calls/cap.ts';
import type { History, Sent } from '../history.ts';
import type { AgentParts, Brief } from '../parts.ts';
import { epochFor } from '../prompt/epoch.ts';
import { BYTES_PER_TOKEN, tokensOf } from '../prompt/tokens.ts';
import { carryOver, pinnedResults } from './carry-over.ts';
import { summarise } from './summarise.ts';
import { limitFor, windowOf } from './token-budget.ts';

/** Shares of the room that the prompt and tools leave. */
const SHARE = {
  /** The latest rounds, which stay as they are. */
  recent: 0.25,
  /** Shrinking old output is enough when it gets the conversation down to this. */
  enough: 0.55,
  summary: 0.15,
  requests: 0.1,
  pinned: 0.2,
  /** For each extension's word on how things stand. */
  standing: 0.04,
};
const MAX_SUMMARY_TOKENS = 4000;
const MIN_ROOM_TOKENS = 1000;
const MIN_RESULT_BYTES = 600;

export interface CompactOptions {
  /** `request` is `/compact`: it always summarises, and everything. */
  cause: 'limit' | 'overflow' | 'request';
  focus?: string;
  /** The running turn's, whose tools must not change under it. */
  brief?: Brief;
}

export interface Compacted {
  before: number;
  after: number;
  summarised: boolean;
}

/** The index of the first item to keep whole. It is a prompt or a reply, so no call is split from its result. */
function recentStart(items: readonly Sent[], tokens: number): number {
  let start = items.length;
  for (let index = items.length - 1, left = tokens; index >= 0; index--) {
    const item = items[index];
    left -= tokensOf(item ? [item] : []);
    if (left < 0 && start < items.length) break;
    if (item?.role === 'user' || item?.role === 'assistant') start = index;
  }
  return start;
}

/** Caps even the latest results, for when they alone are too much. */
function squeeze(history: History, plan: Compaction, room: number): Compaction {
  let squeezed = plan;
  for (
    let bytes = room * BYTES_PER_TOKEN;
    tokensOf(history.after(squeezed)) > room && bytes >= MIN_RESULT_BYTES;
    bytes *= 0.7
  )
    squeezed = { ...plan, resultBytes: Math.floor(bytes) };
  return squeezed;
}

/** An extension that fails here costs its own lines, and not the summary. */
async function standingOf({ extensions }: AgentParts, tokens: number): Promise<string[]> {
  const answers = await Promise.allSettled(extensions.map(async (extension) => extension.carryOver?.()));
  const bytes = Math.max(MIN_RESULT_BYTES, Math.floor(tokens * BYTES_PER_TOKEN));
  return answers.flatMap((answer) => (answer.status === 'fulfilled' && answer.value ? [cap(answer.value, bytes)] : []));
}

/** Makes room: shrinks old tool output and, if that is not enough, summarises. Nothing is deleted. */
export async function compact(
  parts: AgentParts,
  history: History,
  turn: Turn,
  { cause, focus, brief: turnBrief }: CompactOptions,
): Promise<Compacted> {
  const { items, compaction: earlier } = history;
  const before = history.tokens();
  const limit = limitFor(await windowOf(parts));
  const brief = turnBrief ?? (await parts.brief());
  const epoch = await epochFor(brief);
  // The estimate is corrected by how far it was from what the provider last counted.
  const scale = Math.max(1, before / (tokensOf(items) + tokensOf([epoch])));
  const room = Math.max(MIN_ROOM_TOKENS, limit / scale - tokensOf([epoch]));
  const start = cause === 'request' ? items.length : recentStart(items, Math.min(room, tokensOf(items)) * SHARE.recent);
  const [cut, kept] = [items.slice(0, start), items.slice(start)];

  let plan: Compaction = {
    role: 'compaction',
    keepFrom: 0,
    ...earlier,
    shrunkBefore: history.seqAt(start),
    resultBytes: undefined,
  };
  const target = Math.min(room, cause === 'overflow' ? tokensOf(items) : room) * SHARE.enough;
  const worthIt = cut.some((item) => item.role !== 'note');
  if (cause === 'request' && !worthIt) throw new CairnError('There is nothing to compact yet.');
  for (const extension of parts.extensions)
    await extension.beforeCompact?.({ manual: cause === 'request', focus }, turn);
  let summarised = false;
  if (worthIt && (cause === 'request' || tokensOf(history.after(plan)) > target)) {
    const length = Math.min(MAX_SUMMARY_TOKENS, Math.floor(room * SHARE.summary));
    try {
      const summary = await summarise({
        model: parts.model(),
        items: cut,
        room: Math.floor((limit * 0.75) / scale),
        length,
        focus,
        turn,
      });
      plan = {
        ...plan,
        keepFrom: plan.shrunkBefore,
        summary,
        ...carryOver(cut, kept, earlier, room * SHARE.requests),
        pinned: pinnedResults(cut, earlier?.pinned, room * SHARE.pinned),
        standing: await standingOf(parts, room * SHARE.standing),
      };
      summarised = true;
    } catch (error) {
      if (cause === 'request' || turn.signal.aborted) throw error;
      turn.record({
        type: 'notice',
        level: 'warning',
        text: `Could not summarise, so only old output was shortened. ${messageOf(error)}`,
      });
    }
  }

  const modeNote = items.findLast((item) => item.role === 'note' && item.kind.startsWith('mode:'));
  history.append(squeeze(history, plan, room * 0.85));
  history.append(epoch);
  if (summarised && modeNote && !kept.includes(modeNote)) history.append(modeNote);
  const after = history.tokens();
  turn.emit({ type: 'compacted', tokens: after });
  return { before, after, summarised };
}

export function describeCompaction({ before, after, summarised }: Compacted): string {
  const size = (tokens: number): string => tokens.toLocaleString('en-US');
  const what = summarised ? 'Summarised the conversation' : 'Shortened old tool output';
  return `${what}: about ${size(before)} → ${size(after)} tokens. The full history is kept.`;
}
