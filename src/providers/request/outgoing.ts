import { isObject } from '../../protocol/json.ts';
import type { Wire } from '../../protocol/messages.ts';
import type { ModelRequest } from '../../protocol/model.ts';
import type { Endpoint } from '../endpoint.ts';
import type { ModelFacts } from '../model-facts.ts';
import type { Codec, WireRequest } from '../wires/codec.ts';
import { oneCallEach, validTurns, wellFormed } from './history.ts';
import type { Adaptation } from './quirks.ts';

/** A model's full output limit is not asked for unless it is configured, since it is reserved from the window. */
const MAX_ASSUMED_OUTPUT = 64_000;

const CODECS: Record<Wire, () => Promise<{ codec: Codec }>> = {
  chat: () => import('../wires/chat.ts'),
  responses: () => import('../wires/responses.ts'),
  anthropic: () => import('../wires/anthropic.ts'),
};

export interface Draft {
  endpoint: Endpoint;
  id: string;
  modelFacts: ModelFacts;
  request: ModelRequest;
  /** A JSON Schema for the reply's text, where the wire can ask for one. */
  format?: Record<string, unknown>;
}

/** A request that is ready to send. */
export interface Outgoing {
  codec: Codec;
  shape: WireRequest;
  body: object;
}

function wireFor({ wire }: Endpoint, quirks: ReadonlySet<string>): Wire {
  if (wire === 'chat' && quirks.has('responses-wire')) return 'responses';
  return wire === 'responses' && quirks.has('chat-wire') ? 'chat' : wire;
}

function outputLimit({ endpoint, id, modelFacts }: Draft): number | undefined {
  const wanted = endpoint.settings.models?.[id]?.maxOutput ?? endpoint.preset?.maxOutput;
  const learned = modelFacts.limit('output');
  return learned ? Math.min(learned, wanted ?? MAX_ASSUMED_OUTPUT) : wanted;
}

/** An argument that is itself named `pattern` stays: its value is a schema, not a string. */
function withoutPatterns<Schemas>(schemas: Schemas): Schemas {
  const keep = (key: string, value: unknown): unknown =>
    key === 'pattern' && typeof value === 'string' ? undefined : value;
  return schemas && JSON.parse(JSON.stringify(schemas, keep));
}

/** Objects are merged, anything else is replaced, and a null removes a field. */
function withFields(body: object, fields: Record<string, unknown>): object {
  const own = new Map(Object.entries(body));
  for (const [name, value] of Object.entries(fields)) {
    const before: unknown = own.get(name);
    own.set(name, isObject(before) && isObject(value) ? withFields(before, value) : (value ?? undefined));
  }
  return Object.fromEntries(own);
}

/** Shapes a request for its wire, and for all that is known of the model so far. */
export async function prepare(draft: Draft, adaptation: Adaptation): Promise<Outgoing> {
  const { id, request } = draft;
  const { quirks, effort } = adaptation;
  const endpoint = { ...draft.endpoint, wire: wireFor(draft.endpoint, quirks) };
  const { codec } = await CODECS[endpoint.wire]();
  const turns = validTurns(request.history, {
    ...codec.rules({ endpoint, id, quirks }),
    target: { provider: endpoint.name, model: id, wire: endpoint.wire },
    refuses: (part) => adaptation.refuses(part),
  });
  const schemas = { tools: wellFormed(request.tools), format: quirks.has('no-format') ? undefined : draft.format };
  const shape: WireRequest = {
    endpoint,
    id,
    quirks,
    effort,
    turns: quirks.has('single-call') ? oneCallEach(turns) : turns,
    system: request.system.toWellFormed(),
    ...(quirks.has('no-patterns') ? withoutPatterns(schemas) : schemas),
    temperature: endpoint.wire === 'anthropic' || quirks.has('no-temperature') ? undefined : request.temperature,
    cacheKey: quirks.has('no-cache-key') ? undefined : request.cacheKey?.slice(0, 64),
    maxOutput: adaptation.affordable ?? outputLimit(draft),
  };
  return { codec, shape, body: withFields(codec.body(shape), endpoint.settings.body ?? {}) };
}
