import * as z from 'zod';

export const checksSettings = z.object({
  checks: z
    .object({
      commands: z.array(z.string()).optional(),
      when: z.enum(['finish', 'batch', 'never']).optional(),
      /** A turn whose checks fail only as they did before counts as finished. */
      allowOld: z.boolean().optional(),
      prove: z.boolean().optional(),
      /** Seconds, for each. */
      timeout: z.number().positive().optional(),
    })
    .optional(),
});

export type ChecksSettings = z.infer<typeof checksSettings>;
