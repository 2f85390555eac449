import { randomBytes } from 'node:crypto';
import { maskDeep } from '../config/secrets.ts';
import {
  type AssistantMessage,
  type Compaction,
  callsOf,
  type Entry,
  type Epoch,
  isMessage,
  type Message,
  type Note,
  type ToolCall,
} from '../protocol/messages.ts';
import type { StoredSession } from '../store/stored-session.ts';
import { cap } from './calls/cap.ts';
import { compacted, summaryNote } from './compaction/view.ts';
import { tokensOf } from './prompt/tokens.ts';

export type Sent = Message | Note;

interface View {
  items: Sent[];
  /** Each item's place in the session. */
  seqs: number[];
  epoch?: Epoch;
  compaction?: Compaction;
  callIds: Set<string>;
  /** What the provider counted for the first `items` of this view, prompt and tools included. */
  counted?: { items: number; tokens: number };
}

const CUT_SHORT = 'Cairn was closed before this call had a result. It may have run in part or not at all: check first.';

function withoutReasoning(item: Sent): Sent {
  if (item.role !== 'assistant') return item;
  return { ...item, content: item.content.filter((part) => part.type !== 'reasoning') };
}

function unanswered(items: readonly Sent[]): ToolCall[] {
  const at = items.findLastIndex((item) => item.role === 'assistant');
  const reply = items[at];
  if (reply?.role !== 'assistant') return [];
  const answered = new Set(items.slice(at).flatMap((item) => (item.role === 'tool' ? [item.callId] : [])));
  return callsOf(reply).filter((call) => !answered.has(call.id));
}

function take(view: View, entry: Entry, seq: number): void {
  if (isMessage(entry) || entry.role === 'note') {
    view.items.push(entry);
    view.seqs.push(seq);
  }
  if (entry.role === 'assistant') {
    for (const { id } of callsOf(entry)) view.callIds.add(id);
    if (entry.usage) view.counted = { items: view.items.length, tokens: entry.usage.input + entry.usage.output };
  }
  if (entry.role !== 'epoch') return;
  // Signatures bind the prompt and tools that came before them, so earlier thinking cannot be replayed.
  view.items = view.items.map(withoutReasoning);
  view.epoch = entry;
  view.counted = undefined;
}

/** The session as the model sees it. Only what follows the last summary is ever held in memory. */
export class History {
  private readonly session: StoredSession;
  private readonly secrets: () => readonly string[];
  private loaded?: View;

  constructor(session: StoredSession, secrets: () => readonly string[]) {
    this.secrets = secrets;
    this.session = session;
  }

  private get view(): View {
    if (this.loaded) return this.loaded;
    const last = this.session.last('compaction');
    this.loaded = this.read(last?.entry, last?.seq ?? 0);
    for (const { id, name } of unanswered(this.loaded.items))
      this.append({ role: 'tool', callId: id, name, ok: false, text: CUT_SHORT });
    return this.loaded;
  }

  get items(): readonly Sent[] {
    return this.view.items;
  }

  get epoch(): Epoch | undefined {
    return this.view.epoch;
  }

  get compaction(): Compaction | undefined {
    return this.view.compaction;
  }

  /** The session's `seq` for an index into `items`, or for their end. */
  seqAt(index: number): number {
    return this.view.seqs[index] ?? this.session.end;
  }

  /** The size of the next request: the provider's own count as far as it goes, unless that is plainly too low. */
  tokens(): number {
    const { items, epoch, counted } = this.view;
    const estimate = tokensOf(items) + tokensOf(epoch ? [epoch] : []);
    const known = counted ? counted.tokens + tokensOf(items.slice(counted.items)) : 0;
    return known > estimate / 2 ? known : estimate;
  }

  /** What `items` would be with this compaction appended. */
  after(compaction: Compaction): Sent[] {
    return this.read(compaction, this.session.end).items;
  }

  /** The one way into a session, and so the one place where keys are kept out of what is stored. Returns that. */
  append<Kind extends Entry>(unmasked: Kind): Kind {
    const { view } = this;
    const masked = maskDeep(unmasked, this.secrets());
    // Cut after masking, or half a key could be left.
    const entry = masked.role === 'tool' ? { ...masked, text: cap(masked.text) } : masked;
    const seq = this.session.append(entry);
    if (entry.role === 'compaction') this.loaded = this.read(entry, seq);
    else take(view, entry, seq);
    return entry;
  }

  /** Models repeat ids or leave them out, but a result must name exactly one call. */
  withFreshIds(message: AssistantMessage): AssistantMessage {
    const { callIds } = this.view;
    const content = message.content.map((part) => {
      if (part.type !== 'call') return part;
      const id = part.id && !callIds.has(part.id) ? part.id : `call_${randomBytes(8).toString('hex')}`;
      callIds.add(id);
      return { ...part, id };
    });
    return { ...message, content };
  }

  private read(compaction: Compaction | undefined, compactedAt: number): View {
    const view: View = { items: [], seqs: [], callIds: new Set(), compaction };
    const summary = compaction && summaryNote(compaction);
    if (summary) take(view, summary, compaction.keepFrom);
    for (const { seq, entry } of this.session.since(compaction?.keepFrom ?? 0)) {
      const earlier = compaction && seq < compactedAt && (isMessage(entry) || entry.role === 'note');
      take(view, earlier ? compacted(entry, seq, compaction) : entry, seq);
      if (earlier) view.counted = undefined;
    }
    return view;
  }
}
