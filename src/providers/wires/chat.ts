import type { ChatCompletionCreateParamsStreaming } from 'openai/resources/chat/completions';
import { PRESETS } from '../presets.ts';
import { openAIClient } from '../sdk/openai.ts';
import { requestHeaders } from '../sdk/options.ts';
import { type ChatDialect, chatMessages } from './chat-messages.ts';
import { ChatReader } from './chat-reader.ts';
import type { Codec, Destination, WireRequest } from './codec.ts';

interface ChatBody extends ChatCompletionCreateParamsStreaming {
  /** OpenRouter's. */
  reasoning?: { effort: string };
  cache_control?: { type: 'ephemeral' };
}

function isAt({ endpoint }: Destination, host: string): boolean {
  return new URL(endpoint.baseUrl).hostname === host;
}

/** The preset of that name, or a provider of any name at its address. */
function isVendor(destination: Destination, name: string): boolean {
  const address = PRESETS.get(name)?.baseUrl;
  return destination.endpoint.name === name || Boolean(address && isAt(destination, new URL(address).hostname));
}

/** Mistral's rules come with its models' chat template, wherever they are served. */
function isMistral({ endpoint, id }: Destination): boolean {
  return endpoint.name === 'mistral' || /(mi|dev|code|magi|mini)stral|mixtral|pixtral/i.test(id);
}

function body(request: WireRequest): ChatBody {
  const { id, quirks, system, turns, tools, effort, maxOutput } = request;
  const openAI = isAt(request, 'api.openai.com');
  const openRouter = isVendor(request, 'openrouter');
  const wantsReasoning = quirks.has('fill-reasoning') || isVendor(request, 'deepseek') || isVendor(request, 'moonshot');
  const dialect: ChatDialect = {
    mergeUser: true,
    alternate: isMistral(request) || quirks.has('alternate'),
    signedCalls:
      isVendor(request, 'gemini') ||
      /(^|[.-])aiplatform\.googleapis\.com$/.test(new URL(request.endpoint.baseUrl).hostname),
    fillReasoning: wantsReasoning && !quirks.has('no-replay'),
  };
  const newLimitName = openAI !== quirks.has('other-limit-name');
  return {
    model: id,
    messages: chatMessages(system, turns, dialect),
    tools: tools.length ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
    response_format: request.format && { type: 'json_schema', json_schema: { name: 'reply', schema: request.format } },
    stream: true,
    stream_options: quirks.has('no-stream_options') ? undefined : { include_usage: true },
    [newLimitName ? 'max_completion_tokens' : 'max_tokens']: maxOutput,
    temperature: request.temperature,
    ...(openRouter ? { reasoning: effort && { effort } } : { reasoning_effort: effort }),
    prompt_cache_key: openAI || isVendor(request, 'mistral') ? request.cacheKey : undefined,
    cache_control:
      openRouter && id.includes('anthropic/') && !quirks.has('no-cache_control') ? { type: 'ephemeral' } : undefined,
  };
}

export const codec: Codec<ChatBody> = {
  rules(destination) {
    if (isMistral(destination) || destination.quirks.has('short-ids'))
      return { takesId: (id) => /^[a-zA-Z\d]{9}$/.test(id) };
    // Some models, such as Kimi, lose their way unless ids like `functions.read:0` come back as they were.
    return { takesId: (id, own) => (own ? /^[!-~]{1,40}$/ : /^[\w-]{1,40}$/).test(id) };
  },
  body,
  sender: (params) => (endpoint, fetch, signal) =>
    openAIClient(endpoint, fetch).chat.completions.create(params, { headers: requestHeaders(endpoint), signal }),
  reader: (emit) => new ChatReader(emit),
};
