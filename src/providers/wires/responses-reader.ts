import * as z from 'zod';
import { anyJson, maybe, maybeNumber, maybeText } from '../../protocol/json.ts';
import type { Json } from '../../protocol/messages.ts';
import { streamFault } from '../failures/fault.ts';
import type { Emit, Reader, Reply } from './codec.ts';
import { eventParser } from './event-parser.ts';
import { stopFor } from './finish-reason.ts';

const pieces = maybe(z.array(z.object({ type: z.string(), text: maybeText, refusal: maybeText })));

const itemSchema = z.object({
  type: z.string(),
  id: maybeText,
  phase: maybeText,
  call_id: maybeText,
  name: maybeText,
  arguments: maybeText,
  content: pieces,
  summary: pieces,
  encrypted_content: maybeText,
});

const responseSchema = z.object({
  model: maybeText,
  status: maybeText,
  output: maybe(z.array(itemSchema)),
  error: maybe(anyJson),
  incomplete_details: maybe(z.object({ reason: maybeText })),
  usage: maybe(
    z.object({
      input_tokens: z.number(),
      output_tokens: z.number(),
      input_tokens_details: maybe(z.object({ cached_tokens: maybeNumber, cache_write_tokens: maybeNumber })),
      cost: maybeNumber,
    }),
  ),
});

const eventSchema = z.object({
  type: z.string(),
  output_index: maybeNumber,
  summary_index: maybeNumber,
  delta: maybeText,
  item: maybe(itemSchema),
  response: maybe(responseSchema),
});
const parseEvent = eventParser(eventSchema);

type Item = z.infer<typeof itemSchema>;
type Part = Reply['content'][number];

const ITEM_PARTS: Record<string, Part['type']> = { message: 'text', reasoning: 'reasoning', function_call: 'call' };
const DELTA_PARTS: Record<string, Part['type']> = {
  'response.output_text.delta': 'text',
  'response.refusal.delta': 'text',
  'response.reasoning.delta': 'reasoning',
  'response.reasoning_text.delta': 'reasoning',
  'response.reasoning_summary_text.delta': 'reasoning',
  'response.function_call_arguments.delta': 'call',
};
const KEEP_ALIVE = /^(keep_?alive|ping|response\.(in_progress|queued))$/;

function textOf({ type, content = [], summary = [] }: Item): string {
  const texts = (summary.length ? summary : content).map(({ text, refusal }) => text ?? refusal ?? '');
  return texts.join(type === 'reasoning' ? '\n\n' : '');
}

function opaqueOf({ type, id, phase, summary = [], content = [], encrypted_content }: Item): Json | undefined {
  if (type !== 'reasoning') return id || phase ? { ...(id && { id }), ...(phase && { phase }) } : undefined;
  // Nothing is stored on the server, so reasoning that does not carry its content cannot go back.
  if (!id || (!encrypted_content && content.length === 0)) return undefined;
  const plain = (list: typeof content): Json => list.map(({ type, text = '' }) => ({ type, text }));
  const carried = {
    ...(encrypted_content && { encrypted_content }),
    ...(content.length && { content: plain(content) }),
  };
  return { type, id, summary: plain(summary), ...carried };
}

export class ResponsesReader implements Reader {
  readonly #emit: Emit;
  /** By output index and type, since some servers give every item the same index. */
  readonly #open = new Map<string, Part>();
  readonly #reasoning = new Map<string, Part>();
  readonly #reply: Reply = { content: [] };
  #refused = false;

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  push(raw: unknown): boolean {
    const event = parseEvent(raw);
    if (!event) return false;
    const { type, output_index: index = 0, item, response } = event;
    if (type === 'error') throw streamFault(raw);
    if (type === 'response.failed') throw streamFault(response?.error ?? 'the response failed');
    if (type === 'response.refusal.delta') this.#refused = true;
    if (type === 'response.reasoning_summary_part.added' && event.summary_index) this.#add(index, 'reasoning', '\n\n');
    if (DELTA_PARTS[type]) this.#add(index, DELTA_PARTS[type], event.delta);
    if (item && type === 'response.output_item.added') this.#begin(index, item);
    if (item && type === 'response.output_item.done') this.#complete(index, item);
    if (response && /^response\.(completed|incomplete|done)$/.test(type)) this.#finish(response);
    return !KEEP_ALIVE.test(type);
  }

  reply(): Reply {
    return this.#reply;
  }

  #part(index: number, type: Part['type']): Part {
    const known = this.#open.get(`${index} ${type}`);
    if (known) return known;
    const part: Part = type === 'call' ? { type, id: '', name: '', arguments: '' } : { type, text: '' };
    this.#open.set(`${index} ${type}`, part);
    this.#reply.content.push(part);
    return part;
  }

  #add(index: number, type: Part['type'], delta = ''): void {
    if (!delta) return;
    const part = this.#part(index, type);
    if (part.type === 'call') {
      part.arguments += delta;
      return;
    }
    part.text += delta;
    this.#emit({ type: part.type, delta });
  }

  #begin(index: number, item: Item): Part | undefined {
    const type = ITEM_PARTS[item.type];
    const part = type && this.#part(index, type);
    if (part?.type !== 'call') return part;
    if (item.name && !part.name) this.#emit({ type: 'composing', name: item.name });
    part.name = item.name || part.name;
    part.id = item.call_id || part.id;
    return part;
  }

  #complete(index: number, item: Item): void {
    const part = this.#begin(index, item);
    if (!part) return;
    if (part.type === 'call') part.arguments = item.arguments || part.arguments;
    else if (!part.text) this.#add(index, part.type, textOf(item));
    if (item.content?.some(({ refusal }) => refusal)) this.#refused = true;
    const opaque = opaqueOf(item);
    if (opaque) part.opaque = opaque;
    if (part.type === 'reasoning' && item.id) this.#reasoning.set(item.id, part);
    this.#open.delete(`${index} ${part.type}`);
  }

  #finish({ model, status, error, output = [], usage, incomplete_details: cut }: z.infer<typeof responseSchema>): void {
    const reply = this.#reply;
    // An item that never got its own closing event is completed from the final list.
    const nothingStreamed = reply.content.length === 0;
    for (const [index, item] of output.entries())
      if (nothingStreamed || this.#open.has(`${index} ${ITEM_PARTS[item.type]}`)) this.#complete(index, item);
    // Azure gives the encrypted reasoning only here.
    for (const item of output) {
      const part = item.encrypted_content && this.#reasoning.get(item.id ?? '');
      if (part) part.opaque = opaqueOf(item);
    }
    if (error) throw streamFault(error);
    const stop = stopFor(cut?.reason ?? status ?? 'completed', reply.content.length === 0);
    const incomplete = cut?.reason !== undefined || status === 'incomplete';
    reply.model = model;
    reply.stop = this.#refused ? 'refusal' : incomplete && stop === 'end' ? 'length' : stop;
    if (!usage) return;
    const { input_tokens: input, output_tokens, input_tokens_details: details, cost } = usage;
    const cached = details?.cached_tokens ?? 0;
    reply.counts = { input, output: output_tokens, cached, cacheWritten: details?.cache_write_tokens, cost };
  }
}
