import type { Usage } from '../../protocol/events.ts';
import type { AssistantMessage, ImagePart, StopReason, ToolSchema } from '../../protocol/messages.ts';
import type { StreamEvent } from '../../protocol/model.ts';
import type { Effort } from '../../protocol/modes.ts';
import type { Endpoint } from '../endpoint.ts';
import type { HistoryRules, Turn } from '../request/history.ts';
import type { Fetch } from '../sdk/options.ts';

export type Emit = (event: StreamEvent) => void;

export interface Destination {
  endpoint: Endpoint;
  id: string;
  /** Ways in which this model differs from its wire; see `quirks.ts`. */
  quirks: ReadonlySet<string>;
}

export interface WireRequest extends Destination {
  system: string;
  tools: ToolSchema[];
  turns: Turn[];
  effort?: Effort;
  temperature?: number;
  cacheKey?: string;
  maxOutput?: number;
  format?: Record<string, unknown>;
}

export interface Counts extends Usage {
  /** Input that was written to the cache, which costs more. Part of `input`. */
  cacheWritten?: number;
}

export interface Reply {
  content: AssistantMessage['content'];
  /** Absent while the provider has not said that the reply is over. */
  stop?: StopReason;
  /** The provider's reason for ending it was a call. */
  calling?: boolean;
  /** The provider's reason for a refusal, when the text does not give it. */
  refusal?: string;
  counts?: Counts;
  model?: string;
}

export interface Reader {
  /** Takes one raw event, and says whether it was progress rather than a keep-alive. Throws a `Fault`. */
  push(event: unknown): boolean;
  reply(): Reply;
}

/** Opens a reply's stream through an SDK, which is to make its request with `fetch`. */
export type Send = (endpoint: Endpoint, fetch: Fetch, signal: AbortSignal) => Promise<AsyncIterable<unknown>>;

/** One wire format. */
export interface Codec<Body extends object = object> {
  rules(destination: Destination): Pick<HistoryRules, 'takesId' | 'maxImageSize'>;
  body(request: WireRequest): Body;
  sender(body: Body): Send;
  reader(emit: Emit): Reader;
}

export function dataUrl({ mediaType, data }: ImagePart): string {
  return `data:${mediaType};base64,${data}`;
}
