import * as z from 'zod';

export const mcpSettings = z.object({
  /** Each is checked on its own, so that one bad server does not stop Cairn. */
  mcpServers: z.record(z.string(), z.unknown()).optional(),
});

export type McpSettings = z.infer<typeof mcpSettings>;
