import { CairnError } from './errors.ts';
import type { AgentEvent } from './events.ts';
import type { AssistantMessage, Message, Note, ToolSchema } from './messages.ts';
import type { Effort } from './modes.ts';

export interface ModelRequest {
  system: string;
  /** Empty for a request that offers none. */
  tools: ToolSchema[];
  /** Any history at all: the model makes a valid request of it. Items are never mutated. */
  history: ReadonlyArray<Message | Note>;
  effort?: Effort;
  temperature?: number;
  /** Stable for a session, so that its requests reach the same provider cache. */
  cacheKey?: string;
}

export type StreamEvent = Extract<AgentEvent, { type: 'text' | 'reasoning' | 'composing' | 'retry' | 'notice' }>;

export interface Model {
  readonly provider: string;
  readonly id: string;
  /** In tokens. */
  contextWindow(): Promise<number>;
  /** Whether its list price is known. */
  hasPrice?(): Promise<boolean>;
  /** One reply, with retries. Rejects with a `ModelError`, or with the signal's reason. */
  stream(request: ModelRequest, signal: AbortSignal, emit: (event: StreamEvent) => void): Promise<AssistantMessage>;
}

export type ModelFailure = 'auth' | 'not_found' | 'quota' | 'overflow' | 'no_tools' | 'unavailable' | 'rejected';

export class ModelError extends CairnError {
  readonly failure: ModelFailure;
  /** What happened, with no remedy and no full stop. */
  readonly what: string;
  /** Whether the reply had begun, so that what it streamed has to be discarded. */
  midReply = false;

  constructor(failure: ModelFailure, what: string, remedy: string) {
    super(`${what}. ${remedy}`.trim());
    this.failure = failure;
    this.what = what;
  }
}
