import * as z from 'zod';
import { isObject, maybe, maybeNumber, maybeText } from '../../protocol/json.ts';
import { streamFault } from '../failures/fault.ts';
import type { Emit, Reader, Reply } from './codec.ts';
import { eventParser } from './event-parser.ts';
import { endsInCall, stopFor } from './finish-reason.ts';

const usageSchema = z.object({
  input_tokens: maybeNumber,
  output_tokens: maybeNumber,
  cache_read_input_tokens: maybeNumber,
  cache_creation_input_tokens: maybeNumber,
});

/** A block's start and its deltas carry content under the same names. */
const content = z.object({ text: maybeText, thinking: maybeText, signature: maybeText, partial_json: maybeText });

const blockSchema = content.extend({
  type: z.string(),
  id: maybeText,
  name: maybeText,
  data: maybeText,
  input: z.unknown().optional(),
});

const eventSchema = z.object({
  type: z.string(),
  index: maybeNumber,
  message: maybe(z.object({ model: maybeText, usage: maybe(usageSchema) })),
  content_block: maybe(blockSchema),
  delta: maybe(content.extend({ stop_reason: maybeText, stop_details: maybe(z.object({ explanation: maybeText })) })),
  usage: maybe(usageSchema),
});
const parseEvent = eventParser(eventSchema);

type Part = Reply['content'][number];

function partFor({ type, id = '', name = '', data, input }: z.infer<typeof blockSchema>): Part | undefined {
  if (type === 'text') return { type: 'text', text: '' };
  if (type === 'thinking') return { type: 'reasoning', text: '' };
  if (type === 'redacted_thinking' && data) return { type: 'reasoning', text: '', opaque: { data } };
  if (type !== 'tool_use') return undefined;
  // Some compatible servers send the arguments whole, in the block's start.
  return {
    type: 'call',
    id,
    name,
    arguments: isObject(input) && Object.keys(input).length ? JSON.stringify(input) : '',
  };
}

export class AnthropicReader implements Reader {
  readonly #emit: Emit;
  readonly #blocks = new Map<number, { part?: Part; signature: string; json: string }>();
  readonly #reply: Reply = { content: [] };
  #usage: z.infer<typeof usageSchema> = {};

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  push(raw: unknown): boolean {
    const event = parseEvent(raw);
    if (!event || event.type === 'ping') return false;
    const { type, index = 0, message, content_block: block, delta } = event;
    if (type === 'error') throw streamFault(raw);
    if (message) this.#reply.model = message.model;
    this.#count(message?.usage ?? event.usage);
    if (block) this.#begin(index, block);
    if (delta && type === 'content_block_delta') this.#add(index, delta);
    if (delta?.stop_reason) this.#reply.stop = stopFor(delta.stop_reason, this.#reply.content.length === 0);
    if (delta?.stop_reason) this.#reply.calling = endsInCall(delta.stop_reason);
    if (delta?.stop_reason === 'refusal') this.#reply.refusal = delta.stop_details?.explanation ?? '';
    if (type === 'message_stop') this.#reply.stop ??= 'end';
    return true;
  }

  reply(): Reply {
    return this.#reply;
  }

  #begin(index: number, block: z.infer<typeof blockSchema>): void {
    const part = partFor(block);
    this.#blocks.set(index, { part, signature: '', json: '' });
    if (part) this.#reply.content.push(part);
    if (part?.type === 'call') this.#emit({ type: 'composing', name: part.name });
    this.#add(index, block);
  }

  #add(index: number, { text, thinking, signature, partial_json }: z.infer<typeof content>): void {
    const block = this.#blocks.get(index);
    if (!block?.part) return;
    const { part } = block;
    block.signature += signature ?? '';
    block.json += partial_json ?? '';
    if (signature) part.opaque = { signature: block.signature };
    const delta = text ?? thinking;
    if (part.type === 'call') part.arguments = block.json || part.arguments;
    else if (delta) {
      part.text += delta;
      this.#emit({ type: part.type, delta });
    }
  }

  /** Counts are running totals, and a later event may leave some out. */
  #count(usage: z.infer<typeof usageSchema> | undefined): void {
    if (!usage) return;
    this.#usage = { ...this.#usage, ...Object.fromEntries(Object.entries(usage).filter(([, tokens]) => tokens)) };
    const { input_tokens = 0, output_tokens: output = 0 } = this.#usage;
    const { cache_read_input_tokens: cached = 0, cache_creation_input_tokens: cacheWritten = 0 } = this.#usage;
    this.#reply.counts = { input: input_tokens + cached + cacheWritten, output, cached, cacheWritten };
  }
}
