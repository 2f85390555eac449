import * as z from 'zod';

export const checksSettings = z.object({
  checks: z
    .object({
      commands: z.array(z.string()).optional(),
      when: z.enum(['finish', 'batch', 'never']).optional(),
      /** Seconds, for each. */
      timeout: z.number().positive().optional(),
    })
    .optional(),
});

export type ChecksSettings = z.infer<typeof checksSettings>;
