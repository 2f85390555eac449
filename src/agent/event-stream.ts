import { maskDeep, streamMasker } from '../config/secrets.ts';
import type { AgentEvent } from '../protocol/events.ts';

export type Listener = (event: AgentEvent) => void;

type Delta = Extract<AgentEvent, { delta: string }>;

/** Keys start with a public prefix, such as `sk-`. So little of one is not worth keeping a model's words waiting. */
const KEY_LEAD = 5;

/** Others, such as a notice, can come between two halves of a key. */
const ENDS_DELTAS = new Set<AgentEvent['type']>(['text', 'reasoning', 'composing', 'retry', 'usage', 'done']);

/** The key of the stream that an event adds to or ends: the model's reply, or one call's output. */
const streamOf = (event: AgentEvent): string => ('id' in event ? `output ${event.id}` : 'reply');

/** The one way out of an agent, and so the one place where keys are kept out of what is emitted. */
export class EventStream {
  private readonly listeners = new Set<Listener>();
  private readonly secrets: () => readonly string[];
  /** A key can arrive split over deltas, so each stream holds back an ending that may be the start of one. */
  private readonly open = new Map<string, { last: Delta; mask: ReturnType<typeof streamMasker> }>();

  constructor(secrets: () => readonly string[]) {
    this.secrets = secrets;
  }

  subscribe(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  emit(event: AgentEvent): void {
    const key = streamOf(event);
    if (
      this.open.has(key) &&
      (key !== 'reply' || ENDS_DELTAS.has(event.type)) &&
      this.open.get(key)?.last.type !== event.type
    )
      this.flush(key);
    if (!('delta' in event)) {
      this.deliver(maskDeep(event, this.secrets()));
      return;
    }
    const mask = this.open.get(key)?.mask ?? streamMasker(this.secrets(), key === 'reply' ? KEY_LEAD : 0);
    this.open.set(key, { last: event, mask });
    const delta = mask(event.delta);
    if (delta) this.deliver({ ...event, delta });
  }

  private flush(key: string): void {
    const stream = this.open.get(key);
    this.open.delete(key);
    const delta = stream?.mask('', true);
    if (stream && delta) this.deliver({ ...stream.last, delta });
  }

  private deliver(event: AgentEvent): void {
    for (const listener of this.listeners) {
      try {
        listener(event);
      } catch {
        // A listener's fault is its own. The turn goes on, and the others still hear.
      }
    }
  }
}
