import * as z from 'zod';

export const undoSettings = z.object({
  undo: z
    .object({
      maxFileMb: z.number().positive().optional(),
      maxFiles: z.number().int().positive().optional(),
      maxDiskMb: z.number().positive().optional(),
    })
    .optional(),
});

export type UndoSettings = z.infer<typeof undoSettings>;
