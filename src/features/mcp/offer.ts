import * as z from 'zod';
import type { Adapted } from './tools/schema.ts';

export const promptSchema = z.object({
  name: z.string(),
  description: z.string().nullish(),
  arguments: z.array(z.object({ name: z.string(), required: z.boolean().nullish() })).nullish(),
});

export type RemotePrompt = z.infer<typeof promptSchema>;

export interface RemoteTool extends Adapted {
  name: string;
  description: string;
  readOnly: boolean;
}

/** What a server has to give. */
export interface Offer {
  tools: RemoteTool[];
  prompts: RemotePrompt[];
  hasResources: boolean;
  instructions: string;
  /** Each names something that was left out, and why. */
  warnings: string[];
}

export const NOTHING: Offer = { tools: [], prompts: [], hasResources: false, instructions: '', warnings: [] };
