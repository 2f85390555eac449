// What each format's consumers require, written from their specifications and sharing no code with the export.
import * as z from 'zod';

const isJsonObject = (text) => z.record(z.string(), z.json()).safeParse(JSON.parse(text)).success;
const text = z.string().min(1);
const count = z.int().nonnegative();
const extra = z.record(z.string(), z.json()).optional();

const toolCall = z.strictObject({
  id: text,
  type: z.literal('function'),
  function: z.strictObject({ name: text, arguments: text.refine(isJsonObject) }),
});
const tool = z.strictObject({
  type: z.literal('function'),
  function: z.strictObject({ name: text, description: text, parameters: z.looseObject({ type: z.literal('object') }) }),
});
const message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.enum(['system', 'user']), content: text }),
  z.strictObject({
    role: z.literal('assistant'),
    content: text.nullable(),
    tool_calls: z.array(toolCall).min(1).optional(),
  }),
  z.strictObject({ role: z.literal('tool'), tool_call_id: text, content: text }),
]);

/** Each call is answered at once and in order, and nothing else is. */
function callsAreAnswered(messages) {
  const open = [];
  return messages.every((item) => {
    if (item.role === 'tool') return open.shift() === item.tool_call_id;
    return open.length === 0 && open.push(...(item.tool_calls ?? []).map(({ id }) => id)) >= 0;
  });
}

/** What chat templates take: text in every message, and arguments that they can encode themselves. */
const templateMessage = z.strictObject({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: z.string(),
  tool_call_id: text.optional(),
  tool_calls: z
    .array(toolCall.extend({ function: z.strictObject({ name: text, arguments: z.record(z.string(), z.json()) }) }))
    .optional(),
});
const templateSession = z.array(templateMessage).min(1).refine(callsAreAnswered);
const templateCompletion = templateSession.refine((messages) => messages.at(-1).role === 'assistant');

const session = z.array(message).min(1).refine(callsAreAnswered);
const completion = session.refine((messages) => messages.at(-1).role === 'assistant');

const step = z
  .strictObject({
    step_id: z.int(),
    source: z.enum(['system', 'user', 'agent']),
    message: z.string(),
    model_name: text.optional(),
    reasoning_content: text.optional(),
    tool_calls: z
      .array(z.strictObject({ tool_call_id: text, function_name: text, arguments: z.record(z.string(), z.json()) }))
      .optional(),
    observation: z
      .strictObject({ results: z.array(z.strictObject({ source_call_id: text, content: z.string() })) })
      .optional(),
    metrics: z
      .strictObject({
        prompt_tokens: count,
        completion_tokens: count,
        cached_tokens: count,
        cost_usd: z.number().optional(),
      })
      .optional(),
    is_copied_context: z.boolean().optional(),
    extra,
  })
  .refine(
    (item) =>
      item.source === 'agent' || !(item.model_name || item.reasoning_content || item.tool_calls || item.metrics),
  )
  .refine(({ observation, tool_calls = [] }) =>
    (observation?.results ?? []).every((result) =>
      tool_calls.some((call) => call.tool_call_id === result.source_call_id),
    ),
  );

export const SCHEMAS = {
  default: z.looseObject({ id: text, exportedAt: z.iso.datetime(), messages: session }),
  sft: z.strictObject({ messages: completion, tools: z.array(tool) }),
  trl: z.strictObject({ messages: templateCompletion, tools: z.array(tool) }),
  dpo: z.strictObject({
    prompt: templateSession,
    chosen: templateCompletion,
    rejected: templateCompletion,
    tools: z.array(tool),
  }),
  atif: z.strictObject({
    schema_version: z.literal('ATIF-v1.8'),
    session_id: text,
    agent: z.strictObject({ name: text, version: text, model_name: text.optional(), tool_definitions: z.array(tool) }),
    steps: z
      .array(step)
      .min(1)
      .refine((steps) => steps.every(({ step_id }, index) => step_id === index + 1)),
    final_metrics: z.strictObject({
      total_prompt_tokens: count.optional(),
      total_completion_tokens: count.optional(),
      total_cached_tokens: count.optional(),
      total_cost_usd: z.number().optional(),
      total_steps: count,
    }),
    extra,
  }),
};
