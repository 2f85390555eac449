import * as z from 'zod';

const hook = z.object({
  command: z.string(),
  match: z.string().optional(),
  /** In seconds. */
  timeout: z.number().positive().optional(),
  /** A hook written for Claude Code is matched, told and understood as it would be there. */
  format: z.literal('claude').optional(),
});
const hooks = z.array(hook).optional();

export const hooksSettings = z.object({
  hooks: z
    .object({
      beforeTool: hooks,
      afterTool: hooks,
      prompt: hooks,
      turnEnd: hooks,
      sessionStart: hooks,
      sessionEnd: hooks,
      beforeCompact: hooks,
    })
    .optional(),
});

export type Hook = z.infer<typeof hook>;
export type HooksSettings = z.infer<typeof hooksSettings>;
export type Moment = keyof NonNullable<HooksSettings['hooks']>;
