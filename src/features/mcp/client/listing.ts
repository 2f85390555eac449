import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import * as z from 'zod';
import { CairnError, messageOf } from '../../../protocol/errors.ts';
import { isObject } from '../../../protocol/json.ts';
import { winners } from '../entries.ts';
import { type Offer, promptSchema, type RemoteTool } from '../offer.ts';
import { adaptSchema } from '../tools/schema.ts';

const MAX_PAGES = 100;
const MAX_TEXT_LENGTH = 2000;

const LISTS = {
  tools: 'tools/list',
  prompts: 'prompts/list',
  resources: 'resources/list',
  resourceTemplates: 'resources/templates/list',
} as const;

const toolSchema = z.object({
  name: z.string().min(1),
  title: z.string().nullish(),
  description: z.string().nullish(),
  inputSchema: z.unknown().optional(),
  annotations: z.object({ readOnlyHint: z.boolean().nullish() }).nullish(),
  execution: z.object({ taskSupport: z.string().nullish() }).nullish(),
});

/** Every page's items, unchecked: the SDK's own listing rejects a whole page for one bad item. */
export async function listAll(
  client: Client,
  list: keyof typeof LISTS,
  options: { timeout: number; signal?: AbortSignal },
): Promise<unknown[]> {
  const pages: unknown[][] = [];
  const seen = new Set<string | undefined>();
  let cursor: string | undefined;
  while (!seen.has(cursor) && seen.size < MAX_PAGES) {
    seen.add(cursor);
    const page = await client.request({ method: LISTS[list], params: { cursor } }, z.looseObject({}), options);
    pages.push(z.array(z.unknown()).catch([]).parse(page[list]));
    cursor = z.string().min(1).safeParse(page.nextCursor).data;
  }
  return pages.flat();
}

function parseTool(listed: unknown): RemoteTool {
  const { data, error } = toolSchema.safeParse(listed);
  if (!data) throw new CairnError(`its "${error.issues[0]?.path.join('.')}" is not valid`);
  if (data.execution?.taskSupport === 'required') throw new CairnError('it runs only as a background task');
  return {
    name: data.name,
    description: (data.description || data.title || data.name).slice(0, MAX_TEXT_LENGTH),
    readOnly: data.annotations?.readOnlyHint ?? false,
    ...adaptSchema(data.inputSchema ?? {}),
  };
}

export async function fetchOffer(client: Client, timeout: number): Promise<Offer> {
  const can = client.getServerCapabilities() ?? {};
  const warnings: string[] = [];
  const withoutPrompts = (error: unknown): unknown[] => {
    warnings.push(`Its prompts could not be listed: ${messageOf(error)}`);
    return [];
  };
  const [listedTools, listedPrompts] = await Promise.all([
    can.tools ? listAll(client, 'tools', { timeout }) : [],
    can.prompts ? listAll(client, 'prompts', { timeout }).catch(withoutPrompts) : [],
  ]);
  const tools = listedTools.flatMap((listed) => {
    try {
      return [parseTool(listed)];
    } catch (error) {
      const name = isObject(listed) && typeof listed.name === 'string' ? `The tool "${listed.name}"` : 'A tool';
      warnings.push(`${name} is skipped: ${messageOf(error)}.`);
      return [];
    }
  });
  return {
    tools: winners(tools),
    prompts: winners(listedPrompts.flatMap((listed) => promptSchema.safeParse(listed).data ?? [])),
    hasResources: Boolean(can.resources),
    instructions: client.getInstructions()?.trim().slice(0, MAX_TEXT_LENGTH) ?? '',
    warnings,
  };
}
