import * as z from 'zod';
import { CairnError } from '../../../protocol/errors.ts';
import { defineTool, type Tool } from '../../../protocol/tool.ts';
import type { Turn } from '../../../protocol/turn.ts';
import { someOf } from '../../../protocol/wording.ts';
import { type Arguments, anyArguments, summarise } from './tools.ts';

const CALL_TOOL = 'mcp_call';

const MAX_DESCRIBED = 5;
const MAX_NAMED = 60;
const NAME_WEIGHT = 3;

function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').toLowerCase();
  return (spaced.match(/[\p{L}\d]+/gu) ?? []).map((word) => word.replace(/(?<=...)s$/, ''));
}

/** Best first. A word counts for more the fewer tools have it, and most in a name. */
function rank(tools: Tool[], query: string): Tool[] {
  const exact = tools.filter(({ name }) => name === query.trim());
  if (exact.length) return exact;
  const scored = tools.map((tool) => ({
    tool,
    score: 0,
    name: wordsOf(tool.name),
    text: `${tool.name} ${tool.description}`.toLowerCase(),
  }));
  for (const word of new Set(wordsOf(query))) {
    const hits = scored.filter(({ text }) => text.includes(word));
    const rarity = Math.log(1 + tools.length / hits.length);
    for (const hit of hits) hit.score += rarity * (hit.name.includes(word) ? NAME_WEIGHT : 1);
  }
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ tool }) => tool);
}

function nameSome(tools: Tool[]): string {
  return someOf(
    tools.map(({ name }) => name),
    { most: MAX_NAMED },
  );
}

/** `servers` is for the description, which must stay the same while their tools come and go. */
export function searchTool(tools: Tool[], servers: string[]): Tool {
  return defineTool({
    name: 'mcp_search',
    description: `Find tools of the MCP servers (${servers.join(', ')}) by keywords or name, to run with ${CALL_TOOL}.`,
    input: z.object({ query: z.string() }),
    subject: ({ query }) => query,
    touches: () => ({}),
    async run({ query }) {
      const found = rank(tools, query);
      if (found.length === 0) return { text: `Nothing matches. The tools are: ${nameSome(tools)}.` };
      const described = found
        .slice(0, MAX_DESCRIBED)
        .map(({ name, description, parameters }) => `${name}: ${description}\n${JSON.stringify(parameters)}`);
      const rest = found.slice(MAX_DESCRIBED);
      return { text: [...described, ...(rest.length ? [`Also: ${nameSome(rest)}.`] : [])].join('\n\n') };
    },
  });
}

/** Puts the real tool, under its own name, through the gate, the hooks and the checkpoints of the call's turn. */
export function callTool(tools: Tool<Arguments>[], turnOf: (callId: string) => Turn | undefined): Tool {
  return defineTool({
    name: CALL_TOOL,
    description: 'Run a tool that mcp_search found.',
    input: z.object({ tool: z.string(), arguments: anyArguments.optional() }),
    subject: ({ tool, arguments: args = {} }) => `${tool} ${summarise(args)}`.trim(),
    touches: () => ({}),
    exclusive: () => true,
    async run({ tool: name, arguments: args = {} }, context) {
      const tool = tools.find((candidate) => candidate.name === name);
      if (!tool) throw new CairnError(`There is no MCP tool named "${name}". Find its full name with mcp_search.`);
      const { callId } = context;
      const turn = turnOf(callId);
      if (!turn) throw new Error(`Call ${callId} belongs to no turn.`);
      const [subject, touches] = [summarise(args), tool.touches?.(args) ?? { external: { readOnly: false } }];
      await turn.permit({ tool: name, subject, touches, callId, preview: await tool.preview?.(args, context) });
      const call = { id: callId, name, args, subject, touches, readOnly: touches.external?.readOnly ?? false };
      return turn.perform(call, () => tool.run(args, context));
    },
  });
}
