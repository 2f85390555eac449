import * as z from 'zod';

export const searchSettings = z.object({
  /** `provider/model`. When absent, no text is sent for embedding. */
  embeddings: z.string().optional(),
});

export type SearchSettings = z.infer<typeof searchSettings>;
