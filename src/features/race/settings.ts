import * as z from 'zod';

export const raceSettings = z.object({
  race: z.object({ models: z.array(z.string().min(1)).min(1).optional() }).optional(),
});

export type RaceSettings = z.infer<typeof raceSettings>;
