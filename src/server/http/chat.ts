import { randomBytes } from 'node:crypto';
import type { CompletionUsage } from 'openai/resources/completions';
import * as z from 'zod';
import type { Usage } from '../../protocol/events.ts';
import { ApiError } from './api-error.ts';
import { parseRequest, readJson } from './body.ts';
import { dialogue } from './dialogue.ts';
import { type Exchange, onDisconnect, sendEvents, unixTime } from './exchange.ts';
import {
  effort,
  NO_CLIENT_TOOLS,
  NO_LOGPROBS,
  sharedFields,
  textFormat,
  tokenLimit,
  unsupported,
  verbosity,
} from './fields.ts';
import type { Ending, Run } from './run.ts';
import type { Runs } from './runs.ts';

const MAX_STOPS = 16;
const stopSequence = z.string().max(1000);

const chatRequest = z.strictObject({
  ...sharedFields,
  messages: dialogue,
  stream_options: z.object({ include_usage: z.boolean().optional() }).optional(),
  reasoning_effort: effort,
  max_tokens: tokenLimit,
  max_completion_tokens: tokenLimit,
  n: unsupported('Cairn gives one answer to a request.', 1),
  store: unsupported('Chat completions are never stored, but /v1/responses can be.', false),
  stop: z.preprocess((given) => [given].flat(), z.array(stopSequence).max(MAX_STOPS)).optional(),
  functions: unsupported(NO_CLIENT_TOOLS, []),
  function_call: unsupported(NO_CLIENT_TOOLS, 'auto'),
  response_format: textFormat,
  modalities: unsupported('Cairn answers only in text.', ['text']),
  logprobs: unsupported(NO_LOGPROBS, false),
  logit_bias: unsupported('Token ids differ from model to model.', {}),
  verbosity,
});

interface Heading {
  id: string;
  created: number;
  model: string;
}

function usageOf({ input, output, cached }: Usage): CompletionUsage {
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached },
  };
}

function failureOf({ status, error = 'The turn failed.' }: Ending): ApiError | undefined {
  if (status === 'cancelled')
    return new ApiError(503, 'shutting_down', 'The server stopped before the answer was complete.');
  return status === 'failed' ? new ApiError(502, 'turn_failed', error) : undefined;
}

function finishReason({ status }: Ending): 'stop' | 'length' {
  return status === 'incomplete' ? 'length' : 'stop';
}

async function* chunks(run: Run, heading: Heading, withUsage: boolean): AsyncGenerator<object | string> {
  const base = { ...heading, object: 'chat.completion.chunk', ...(withUsage && { usage: null }) };
  const chunk = (delta: object, finish_reason: string | null = null): object => ({
    ...base,
    choices: [{ index: 0, delta, logprobs: null, finish_reason }],
  });
  yield chunk({ role: 'assistant', content: '' });
  for await (const content of run.text()) yield chunk({ content });
  const ending = await run.ended;
  const failure = failureOf(ending);
  yield failure?.body ?? chunk({}, finishReason(ending));
  if (withUsage && !failure) yield { ...base, choices: [], usage: usageOf(ending.usage) };
  yield '[DONE]';
}

/** `POST /v1/chat/completions`. The client holds the conversation, so nothing is kept. */
export async function completeChat(exchange: Exchange, runs: Runs): Promise<Response> {
  runs.checkRoom();
  const request = await parseRequest(chatRequest, await readJson(exchange.env.incoming));
  const { model, messages, stream, temperature, reasoning_effort: effort } = request;
  const session = runs.open({ model, system: messages.system, save: false, effort, temperature });
  const run = runs.start(session, messages, {
    stream,
    stop: request.stop,
    maxTokens: request.max_completion_tokens ?? request.max_tokens,
  });
  onDisconnect(exchange, () => run.cancel());
  const heading = { id: `chatcmpl-${randomBytes(12).toString('hex')}`, created: unixTime(), model };
  if (stream) return sendEvents(exchange, chunks(run, heading, request.stream_options?.include_usage ?? false));

  const ending = await run.ended;
  const failure = failureOf(ending);
  if (failure) throw failure;
  const message = { role: 'assistant', content: ending.text, refusal: null };
  const choices = [{ index: 0, message, logprobs: null, finish_reason: finishReason(ending) }];
  return exchange.json({ ...heading, object: 'chat.completion', choices, usage: usageOf(ending.usage) });
}
