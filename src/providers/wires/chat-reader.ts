import * as z from 'zod';
import { anyJson, maybe, maybeNumber, maybeText } from '../../protocol/json.ts';
import type { Json } from '../../protocol/messages.ts';
import { streamFault } from '../failures/fault.ts';
import { DONE } from '../request/transport.ts';
import { ChatCalls, callDelta } from './chat-calls.ts';
import type { ChatReasoning } from './chat-messages.ts';
import type { Counts, Emit, Reader, Reply } from './codec.ts';
import { eventParser } from './event-parser.ts';
import { endsInCall, stopFor } from './finish-reason.ts';
import { ThinkTags } from './think-tags.ts';

const texts = z.array(z.object({ text: maybeText }));
const detail = z.record(z.string(), anyJson);

const deltaSchema = z.object({
  content: maybe(z.union([z.string(), z.array(z.object({ text: maybeText, thinking: maybe(texts) }))])),
  refusal: maybeText,
  reasoning: maybeText,
  reasoning_content: maybeText,
  reasoning_details: maybe(z.array(detail)),
  tool_calls: maybe(z.array(callDelta)),
});

const usageSchema = z.object({
  prompt_tokens: z.number(),
  completion_tokens: maybeNumber,
  total_tokens: maybeNumber,
  prompt_cache_hit_tokens: maybeNumber,
  prompt_tokens_details: maybe(z.object({ cached_tokens: maybeNumber, cache_write_tokens: maybeNumber })),
  cost: maybeNumber,
});

const choice = z.object({
  delta: maybe(deltaSchema),
  finish_reason: maybeText,
  /** OpenRouter's: the reason as the model's own provider gave it. */
  native_finish_reason: maybeText,
  error: maybe(anyJson),
});
const chunkSchema = z.object({
  object: maybeText,
  model: maybeText,
  choices: maybe(z.array(choice)),
  usage: maybe(usageSchema),
});
const parseChunk = eventParser(chunkSchema);

type Detail = z.infer<typeof detail>;

function countsOf(usage: z.infer<typeof usageSchema>): Counts {
  const { prompt_tokens: input, prompt_tokens_details: details } = usage;
  // Some providers count reasoning in the total only.
  const output = Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - input);
  const cached = details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0;
  return { input, output, cached, cacheWritten: details?.cache_write_tokens, cost: usage.cost };
}

function detailText({ text, summary }: Detail): string {
  return [text, summary].find((value) => typeof value === 'string') ?? '';
}

/** Claude's thinking that was cut before its signature. */
function isUnsigned({ type, format, signature }: Detail): boolean {
  return type === 'reasoning.text' && String(format).startsWith('anthropic') && !signature;
}

export class ChatReader implements Reader {
  readonly #emit: Emit;
  readonly #calls: ChatCalls;
  readonly #tags = new ThinkTags((kind, delta) => this.#write(kind, delta));
  readonly #said = { text: '', reasoning: '' };
  readonly #details: Detail[] = [];
  readonly #outcome: Omit<Reply, 'content'> = {};
  #field: ChatReasoning['field'];
  #refused = false;

  constructor(emit: Emit) {
    this.#emit = emit;
    this.#calls = new ChatCalls(emit);
  }

  push(event: unknown): boolean {
    if (event === DONE) this.#outcome.stop ??= 'end';
    const { object, model, usage, choices } = parseChunk(event) ?? {};
    const { delta, finish_reason: finish, native_finish_reason: native, error } = choices?.[0] ?? {};
    if (object === 'error') throw streamFault(event);
    if (error) throw streamFault(error);
    if (model) this.#outcome.model = model;
    if (usage) this.#outcome.counts = countsOf(usage);
    if (delta) {
      this.#readReasoning(delta);
      this.#readContent(delta);
      for (const call of delta.tool_calls ?? []) this.#calls.push(call);
    }
    if (finish) this.#finish(finish, native);
    return Boolean(finish) || Object.values(delta ?? {}).some((value) => value?.length);
  }

  reply(): Reply {
    this.#tags.flush();
    const { text, reasoning } = this.#said;
    const opaque = this.#opaque();
    const content: Reply['content'] = [];
    if (reasoning || opaque) content.push({ type: 'reasoning', text: reasoning, ...(opaque && { opaque }) });
    content.push({ type: 'text', text }, ...this.#calls.drafts.map(({ call }) => call));
    const { stop } = this.#outcome;
    return { ...this.#outcome, content, stop: stop && this.#refused ? 'refusal' : stop };
  }

  #finish(reason: string, native: string | undefined): void {
    if (this.#outcome.stop === 'length') return;
    if (native) stopFor(native, false);
    this.#outcome.stop = stopFor(reason, !this.#said.text && this.#calls.drafts.length === 0);
    this.#outcome.calling = endsInCall(reason);
  }

  #write(type: 'text' | 'reasoning', delta = ''): void {
    if (!delta) return;
    this.#said[type] += delta;
    this.#emit({ type, delta });
  }

  /** The same reasoning often comes in two fields at once. */
  #readReasoning({ reasoning, reasoning_content, reasoning_details = [] }: z.infer<typeof deltaSchema>): void {
    if (reasoning_content || reasoning) this.#field ??= reasoning_content ? 'reasoning_content' : 'reasoning';
    this.#write('reasoning', reasoning_content || reasoning || reasoning_details.map(detailText).join(''));
    for (const piece of reasoning_details) this.#addDetail(piece);
  }

  /** A detail streams in pieces, and has to go back whole. */
  #addDetail(piece: Detail): void {
    const last = this.#details.at(-1);
    const field = piece.type === 'reasoning.summary' ? 'summary' : 'text';
    if (!last || last.type !== piece.type || last.index !== piece.index || last.signature || 'data' in piece) {
      this.#details.push(piece);
      return;
    }
    const filled = Object.fromEntries(Object.entries(piece).filter(([, value]) => value));
    Object.assign(last, filled, { [field]: detailText(last) + detailText(piece) });
  }

  #readContent({ content = '', refusal }: z.infer<typeof deltaSchema>): void {
    if (refusal) this.#refused = true;
    this.#write('text', refusal);
    for (const { text, thinking } of typeof content === 'string' ? [{ text: content, thinking: undefined }] : content) {
      if (thinking) this.#field = 'content';
      this.#write('reasoning', thinking?.map((part) => part.text ?? '').join(''));
      if (text) this.#tags.push(text);
    }
  }

  #opaque(): Json | undefined {
    const details = this.#details.filter((piece) => !isUnsigned(piece));
    const extras = this.#calls.drafts.map(({ extra }) => extra ?? null);
    const opaque = {
      ...(this.#field && this.#details.length === 0 && { field: this.#field }),
      ...(details.length > 0 && { details }),
      ...(extras.some(Boolean) && { extras }),
    };
    return Object.keys(opaque).length ? opaque : undefined;
  }
}
