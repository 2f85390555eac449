import type { Command } from 'commander';

export interface Subcommand {
  summary: string;
  /** `define` adds the arguments, flags and action. An action sets `process.exitCode`, or throws. */
  load(): Promise<{ define(command: Command, wholeProgram: () => Promise<Command>): void }>;
}

/** Only the one that is asked for is loaded. */
export const SUBCOMMANDS: Record<string, Subcommand> = {
  ask: { summary: 'suggest a shell command, and copy it', load: () => import('./commands/ask.ts') },
  fix: { summary: 'propose a correction to the command that just failed', load: () => import('./commands/fix.ts') },
  demo: {
    summary: 'try Cairn with a scripted model, in a throw-away project',
    load: () => import('./commands/demo.ts'),
  },
  auth: { summary: 'set up a provider', load: () => import('./commands/auth.ts') },
  models: { summary: 'list models and aliases', load: () => import('./commands/models.ts') },
  doctor: { summary: 'check the set-up and the connection to the model', load: () => import('./commands/doctor.ts') },
  config: { summary: 'read and change settings', load: () => import('./commands/config.ts') },
  sessions: {
    summary: 'list, show, search, import, rename and delete saved sessions',
    load: () => import('./commands/sessions.ts'),
  },
  worktrees: { summary: 'list and remove worktrees', load: () => import('./commands/worktrees.ts') },
  stats: { summary: 'show tokens and cost by day and model', load: () => import('./commands/stats.ts') },
  jobs: { summary: 'list and stop the jobs that outlive Cairn', load: () => import('./commands/jobs.ts') },
  tools: { summary: 'list the tools that the model has', load: () => import('./commands/tools.ts') },
  agents: { summary: 'list the agent profiles', load: () => import('./commands/agents.ts') },
  skills: { summary: 'list the skills', load: () => import('./commands/skills.ts') },
  memory: { summary: 'list, export and import memory', load: () => import('./commands/memory.ts') },
  mcp: { summary: 'manage MCP servers', load: () => import('./mcp/mcp.ts') },
  import: {
    summary: "bring over other agents' instructions, rules, hooks and MCP servers",
    load: () => import('./commands/import.ts'),
  },
  lessons: { summary: 'list, make and run lessons', load: () => import('./lessons/lessons.ts') },
  export: { summary: 'write sessions out, for training or for reading', load: () => import('./commands/export.ts') },
  serve: { summary: 'serve the agent over an OpenAI-compatible API', load: () => import('./commands/serve.ts') },
  acp: {
    summary: 'serve the agent to an editor, over the Agent Client Protocol',
    load: () => import('./commands/acp.ts'),
  },
  shell: { summary: 'print the shell hooks that cairn fix needs', load: () => import('./shell/shell-command.ts') },
  completion: { summary: 'print shell completion', load: () => import('./shell/completion-command.ts') },
};
