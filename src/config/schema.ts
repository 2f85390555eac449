import * as z from 'zod';
import { WIRES } from '../protocol/messages.ts';
import { EFFORTS, MODES } from '../protocol/modes.ts';

const count = z.number().int().nonnegative();
const positive = z.number().int().positive();

const modelSettings = z.object({
  contextWindow: positive.optional(),
  maxOutput: positive.optional(),
  /** False for a model without tool calling, which then makes its calls as structured output. */
  tools: z.boolean().optional(),
});

const OWN_FIELDS = ['messages', 'input', 'stream'];

const providerSettings = z.object({
  wire: z.enum(WIRES).optional(),
  baseUrl: z.string().optional(),
  apiKeyEnv: z.string().optional(),
  /** Prints the key. It is run when the key is first needed, and again after a 401. */
  apiKeyCommand: z.string().optional(),
  /** Fields added to every request for a reply. A null removes one. */
  body: z
    .record(z.string(), z.unknown())
    .refine((body) => !OWN_FIELDS.some((field) => field in body), `It cannot set ${OWN_FIELDS.join(', ')}`)
    .optional(),
  contextWindow: positive.optional(),
  retries: count.optional(),
  stallMs: positive.optional(),
  paceMs: count.optional(),
  headers: z.record(z.string(), z.string()).optional(),
  models: z.record(z.string(), modelSettings).optional(),
});

export const THEMES = ['auto', 'dark', 'light'] as const;

/** The settings that belong to no one feature. */
export const coreSettings = z.object({
  model: z.string().optional(),
  /** Takes over for the rest of a turn when the model's retries or quota run out. */
  fallbackModel: z.string().optional(),
  /** The profile that a new session starts with. */
  agent: z.string().optional(),
  /** Short names for `provider/model`, added to the built-in ones. */
  aliases: z.record(z.string(), z.string()).optional(),
  providers: z.record(z.string(), providerSettings).optional(),
  effort: z.enum(EFFORTS).optional(),
  mode: z.enum(MODES).optional(),
  maxSteps: positive.optional(),
  permissions: z.object({ allow: z.array(z.string()).optional(), deny: z.array(z.string()).optional() }).optional(),
  sandbox: z
    .union([
      z.boolean(),
      z.object({
        enabled: z.boolean().optional(),
        hosts: z.array(z.string()).optional(),
        writable: z.array(z.string()).optional(),
      }),
    ])
    .optional(),
  theme: z.enum(THEMES).optional(),
  /** An action's key, or several. */
  keys: z.record(z.string(), z.union([z.string(), z.array(z.string())])).optional(),
  /** Ring when a long turn ends or waits. */
  notify: z.boolean().optional(),
  /** False leaves the wheel and selection to the terminal. */
  mouse: z.boolean().optional(),
});

export type CoreSettings = z.infer<typeof coreSettings>;
export type ProviderSettings = z.infer<typeof providerSettings>;
