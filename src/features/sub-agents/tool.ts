import * as z from 'zod';
import type { Profile } from '../../agent/profiles/profiles.ts';
import { defineTool, type Tool, type ToolContext, type ToolKind, type ToolResult } from '../../protocol/tool.ts';

const DEFAULT_AGENT = 'explore';

export interface Delegation {
  profiles: Profile[];
  kindOf(tool: string): ToolKind;
  run(job: { agent: string; prompt: string; worktree?: boolean }, context: ToolContext): Promise<ToolResult>;
}

function onlyReads({ tools, mode }: Profile, kindOf: Delegation['kindOf']): boolean {
  return mode === 'plan' || Boolean(tools?.every((name) => ['read', 'search'].includes(kindOf(name))));
}

export function taskTool({ profiles, kindOf, run }: Delegation): Tool {
  const own = profiles
    .filter(({ source }) => source !== 'built-in')
    .map(({ name, description }) => `; ${name}: ${description.slice(0, 200)}`);
  return defineTool({
    name: 'task',
    kind: 'delegate',
    audience: 'main',
    description:
      'Give a self-contained job to a sub-agent with a fresh context, and get only its report. Use it for wide searches. Read-only ones run in parallel.',
    input: z.object({
      prompt: z.string().min(1),
      agent: z
        .string()
        .default(DEFAULT_AGENT)
        .describe(`explore: read-only; coder: can change things${own.join('')}`),
      worktree: z.boolean().optional().describe('Work in a copy, merged at the end, so coders run in parallel'),
    }),
    repair: ({ subagent_type, ...rest }) => (subagent_type ? { agent: subagent_type, ...rest } : rest),
    subject: ({ agent, prompt }) => `${agent}: ${prompt.trim().split('\n', 1)[0]}`,
    touches: () => ({}),
    exclusive: ({ agent, worktree }) =>
      !worktree && profiles.some((profile) => profile.name === agent && !onlyReads(profile, kindOf)),
    run,
  });
}
