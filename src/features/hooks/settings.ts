import * as z from 'zod';

const hooks = z
  .array(z.object({ command: z.string(), match: z.string().optional(), timeout: z.number().positive().optional() }))
  .optional();

export const hooksSettings = z.object({
  /** A hook's `timeout` is in seconds. */
  hooks: z.object({ beforeTool: hooks, afterTool: hooks, prompt: hooks, turnEnd: hooks }).optional(),
});

export type HooksSettings = z.infer<typeof hooksSettings>;
