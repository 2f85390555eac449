import * as z from 'zod';

export const worktreeSettings = z.object({
  worktree: z.object({ setup: z.string().min(1).optional() }).optional(),
});

export type WorktreeSettings = z.infer<typeof worktreeSettings>;
