import type {
  ContentBlockParam,
  ImageBlockParam,
  MessageCreateParamsStreaming,
  MessageParam,
  TextBlockParam,
} from '@anthropic-ai/sdk/resources/messages';
import * as z from 'zod';
import type { Effort } from '../../protocol/modes.ts';
import type { Content, ReplyPart, Result, Turn } from '../request/history.ts';
import { anthropicClient } from '../sdk/anthropic.ts';
import { requestHeaders } from '../sdk/options.ts';
import { AnthropicReader } from './anthropic-reader.ts';
import type { Codec, WireRequest } from './codec.ts';

const DEFAULT_OUTPUT = 32_000;
const MAX_IMAGE_SIZE = 5 * 1024 * 1024;
const MIN_BUDGET = 1024;
const BUDGETS: Record<Effort, number> = {
  none: 0,
  minimal: MIN_BUDGET,
  low: 4096,
  medium: 10_000,
  high: 16_000,
  xhigh: 24_000,
  max: 48_000,
};
/** Up to 4.5, a model takes a budget of thinking tokens; later ones take an effort. */
const BUDGET_MODEL = /claude-(3-|[a-z]+-4([-.][015])?($|[@:]|-\d{8}|-latest))/;

const imageType = z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']);
const seal = z.union([z.object({ signature: z.string().min(1) }), z.object({ data: z.string().min(1) })]);

function inputBlocks(content: Content): Array<TextBlockParam | ImageBlockParam> {
  return content.map((part) =>
    part.type === 'text'
      ? { type: 'text', text: part.text }
      : { type: 'image', source: { type: 'base64', media_type: imageType.parse(part.mediaType), data: part.data } },
  );
}

function replyBlock(part: ReplyPart): ContentBlockParam | [] {
  if (part.type === 'text') return { type: 'text', text: part.text };
  if (part.type === 'call') return { type: 'tool_use', id: part.id, name: part.name, input: part.input };
  const sealed = seal.safeParse(part.opaque).data;
  if (!sealed) return [];
  return 'data' in sealed
    ? { type: 'redacted_thinking', ...sealed }
    : { type: 'thinking', thinking: part.text, ...sealed };
}

function resultBlock({ callId, ok, text, images }: Result): ContentBlockParam {
  // A result marked as an error may hold only text.
  if (images.length)
    return { type: 'tool_result', tool_use_id: callId, content: inputBlocks([{ type: 'text', text }, ...images]) };
  return { type: 'tool_result', tool_use_id: callId, content: text, is_error: ok ? undefined : true };
}

function messagesOf(turn: Turn): MessageParam[] {
  if (turn.role === 'user') return [{ role: 'user', content: inputBlocks(turn.content) }];
  const reply: MessageParam = { role: 'assistant', content: turn.content.flatMap(replyBlock) };
  return turn.results.length ? [reply, { role: 'user', content: turn.results.map(resultBlock) }] : [reply];
}

function thinkingFields(
  { id, effort, quirks }: WireRequest,
  maxTokens: number,
): Pick<MessageCreateParamsStreaming, 'thinking' | 'output_config'> {
  if (quirks.has('no-thinking') || quirks.has('skip-thinking')) return {};
  if (quirks.has('thinking-budget') || (BUDGET_MODEL.test(id) && !quirks.has('thinking-adaptive'))) {
    const budget_tokens = Math.min(BUDGETS[effort ?? 'none'], Math.floor(maxTokens * 0.75));
    return budget_tokens >= MIN_BUDGET ? { thinking: { type: 'enabled', budget_tokens } } : {};
  }
  if (effort === 'none') return { thinking: { type: 'disabled' } };
  if (!effort && !id.includes('claude')) return {};
  return {
    thinking: { type: 'adaptive', display: 'summarized' },
    output_config: effort && { effort: effort === 'minimal' ? 'low' : effort },
  };
}

function body(request: WireRequest): MessageCreateParamsStreaming {
  const { system, tools, quirks, maxOutput = DEFAULT_OUTPUT } = request;
  const cache_control = quirks.has('no-cache_control') ? undefined : { type: 'ephemeral' as const };
  // Otherwise a call's arguments are held back until they are whole, and a long write looks like a stall.
  const eager_input_streaming = quirks.has('no-eager') ? undefined : true;
  const offered = tools.map(({ name, description, parameters }) => {
    return { name, description, input_schema: { ...parameters, type: 'object' as const }, eager_input_streaming };
  });
  return {
    model: request.id,
    max_tokens: maxOutput,
    // The mark on the system prompt lets a new session reuse it; the one on the request follows the history's end.
    system: system.trim() ? [{ type: 'text', text: system, cache_control }] : undefined,
    cache_control,
    messages: request.turns.flatMap(messagesOf),
    tools: offered.length ? offered : undefined,
    stream: true,
    ...thinkingFields(request, maxOutput),
  };
}

export const codec: Codec<MessageCreateParamsStreaming> = {
  rules: () => ({ takesId: (id) => /^[\w-]{1,64}$/.test(id), maxImageSize: MAX_IMAGE_SIZE }),
  body,
  sender: (params) => (endpoint, fetch, signal) =>
    anthropicClient(endpoint, fetch).messages.create(params, { headers: requestHeaders(endpoint), signal }),
  reader: (emit) => new AnthropicReader(emit),
};
