import type {
  ResponseCreateParamsStreaming,
  ResponseInputImage,
  ResponseInputItem,
  ResponseInputText,
} from 'openai/resources/responses/responses';
import * as z from 'zod';
import { maybe, maybeText } from '../../protocol/json.ts';
import type { Content, ReplyPart, Result, Turn } from '../request/history.ts';
import { openAIClient } from '../sdk/openai.ts';
import { requestHeaders } from '../sdk/options.ts';
import { type Codec, dataUrl, type WireRequest } from './codec.ts';
import { ResponsesReader } from './responses-reader.ts';

const REASONING_MODEL = /(^|\/)(o\d|gpt-([5-9]|\d\d+\b)(?!.*chat)|codex)/;

const itemFields = z.object({ id: maybeText, phase: maybe(z.enum(['commentary', 'final_answer'])) }).catch({});
const reasoningItem = z.object({
  type: z.literal('reasoning'),
  id: z.string(),
  summary: z.array(z.object({ type: z.literal('summary_text'), text: z.string() })).catch([]),
  content: maybe(z.array(z.object({ type: z.literal('reasoning_text'), text: z.string() }))),
  encrypted_content: maybeText,
});

function inputParts(content: Content): Array<ResponseInputText | ResponseInputImage> {
  return content.map((part) =>
    part.type === 'text'
      ? { type: 'input_text', text: part.text }
      : { type: 'input_image', image_url: dataUrl(part), detail: 'auto' },
  );
}

/** An item's id ties it to the reasoning before it, so it goes back only when that does. */
function replyItem(part: ReplyPart, withIds: boolean): ResponseInputItem | [] {
  if (part.type === 'reasoning') return reasoningItem.safeParse(part.opaque).data ?? [];
  const { id, phase } = itemFields.parse(part.opaque ?? {});
  if (part.type === 'call') {
    const { name, arguments: json } = part;
    return { type: 'function_call', id: withIds ? id : undefined, call_id: part.id, name, arguments: json };
  }
  if (!withIds || !id) return { role: 'assistant', content: part.text, phase };
  const content = [{ type: 'output_text' as const, text: part.text, annotations: [] }];
  return { type: 'message', role: 'assistant', id, status: 'completed', content, phase };
}

function resultItem({ callId, text, images }: Result): ResponseInputItem {
  const output = images.length ? inputParts([{ type: 'text', text }, ...images]) : text;
  return { type: 'function_call_output', call_id: callId, output };
}

function itemsOf(turn: Turn): ResponseInputItem[] {
  if (turn.role === 'user') return [{ role: 'user', content: inputParts(turn.content) }];
  const withIds = turn.content.some((part) => part.type === 'reasoning');
  return [...turn.content.flatMap((part) => replyItem(part, withIds)), ...turn.results.map(resultItem)];
}

function body(request: WireRequest): ResponseCreateParamsStreaming {
  const { id, quirks, tools, effort } = request;
  const summary = (effort || REASONING_MODEL.test(id)) && !quirks.has('no-summary') ? 'auto' : undefined;
  return {
    model: id,
    instructions: request.system || undefined,
    input: request.turns.flatMap(itemsOf),
    tools: tools.length ? tools.map((tool) => ({ type: 'function', ...tool, strict: false })) : undefined,
    stream: true,
    store: false,
    include: quirks.has('no-include') ? undefined : ['reasoning.encrypted_content'],
    reasoning: effort || summary ? { effort, summary } : undefined,
    max_output_tokens: request.maxOutput,
    temperature: request.temperature,
    prompt_cache_key: request.cacheKey,
  };
}

export const codec: Codec<ResponseCreateParamsStreaming> = {
  rules: () => ({ takesId: (id, own) => (own ? /^[!-~]{1,64}$/ : /^[\w-]{1,40}$/).test(id) }),
  body,
  sender: (params) => (endpoint, fetch, signal) =>
    openAIClient(endpoint, fetch).responses.create(params, { headers: requestHeaders(endpoint), signal }),
  reader: (emit) => new ResponsesReader(emit),
};
