import * as z from 'zod';
import type { Profile } from '../../agent/profiles/profiles.ts';
import { defineTool, type Tool, type ToolContext, type ToolResult } from '../../protocol/tool.ts';

const DEFAULT_AGENT = 'explore';
const READING_TOOLS = ['read', 'list', 'search', 'git', 'time', 'recall', 'skill', 'shell_history', 'command_docs'];

export interface Delegation {
  profiles: Profile[];
  run(agent: string, prompt: string, context: ToolContext): Promise<ToolResult>;
}

function onlyReads({ tools, mode }: Profile): boolean {
  return mode === 'plan' || Boolean(tools?.every((name) => READING_TOOLS.includes(name)));
}

export function taskTool({ profiles, run }: Delegation): Tool {
  const own = profiles
    .filter(({ source }) => source !== 'built-in')
    .map(({ name, description }) => `; ${name}: ${description.slice(0, 200)}`);
  return defineTool({
    name: 'task',
    description:
      'Give a self-contained job to a sub-agent with a fresh context, and get only its report. Use it for wide searches. Read-only ones run in parallel.',
    input: z.object({
      prompt: z.string().min(1),
      agent: z
        .string()
        .default(DEFAULT_AGENT)
        .describe(`explore: read-only; coder: can change things${own.join('')}`),
    }),
    repair: ({ subagent_type, ...rest }) => (subagent_type ? { agent: subagent_type, ...rest } : rest),
    subject: ({ agent, prompt }) => `${agent}: ${prompt.trim().split('\n', 1)[0]}`,
    touches: () => ({}),
    exclusive: ({ agent }) => profiles.some((profile) => profile.name === agent && !onlyReads(profile)),
    run: ({ agent, prompt }, context) => run(agent, prompt, context),
  });
}
