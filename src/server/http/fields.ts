import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { EFFORTS } from '../../protocol/modes.ts';

/** A field that Cairn cannot honour. It passes only when absent, or with a value that asks for nothing. */
export function unsupported(why: string, ...harmless: unknown[]): z.ZodOptional<z.ZodType> {
  const asksNothing = (value: unknown): boolean => harmless.some((other) => isDeepStrictEqual(value, other));
  return z.custom(asksNothing, { error: `${why} Leave it out.`, params: { code: 'unsupported_parameter' } }).optional();
}

export const NO_CLIENT_TOOLS = 'Cairn runs its own tools on the server, and takes none from a client.';
export const NO_LOGPROBS = 'Cairn has no log probabilities.';

export const effort = z.enum(EFFORTS).optional();
export const tokenLimit = z.int().positive().optional();
export const textFormat = unsupported('Cairn answers only in text.', { type: 'text' });
export const verbosity = unsupported('Cairn has no verbosity setting.', 'medium');

/** What chat completions and responses have in common. */
export const sharedFields = {
  model: z.string(),
  stream: z.boolean().default(false),
  temperature: z.number().min(0).max(2).optional(),
  metadata: z.record(z.string(), z.string()).default({}),
  // Clients send these by default. They were tuned for another model's prose, and are not passed on to the agent's.
  top_p: z.number().min(0).max(1).optional(),
  top_k: z.int().optional(),
  seed: z.number().optional(),
  frequency_penalty: z.number().min(-2).max(2).optional(),
  presence_penalty: z.number().min(-2).max(2).optional(),
  // These only label a request, so they change no answer.
  user: z.string().optional(),
  safety_identifier: z.string().optional(),
  prompt_cache_key: z.string().optional(),
  prompt_cache_retention: z.string().optional(),
  parallel_tool_calls: z.boolean().optional(),
  tools: unsupported(NO_CLIENT_TOOLS, []),
  tool_choice: unsupported(NO_CLIENT_TOOLS, 'auto'),
  top_logprobs: unsupported(NO_LOGPROBS, 0),
  service_tier: unsupported('Cairn has no service tiers.', 'auto', 'default'),
};
