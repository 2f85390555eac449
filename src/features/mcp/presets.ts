export interface Preset {
  name: string;
  description: string;
  entry: Record<string, unknown>;
}

const variable = (name: string): string => `\${${name}}`;
const npx = (...args: string[]): Record<string, unknown> => ({ command: 'npx', args: ['-y', ...args] });

export const PRESETS: Preset[] = [
  {
    name: 'filesystem',
    description: "The project's files",
    entry: npx('@modelcontextprotocol/server-filesystem', variable('workspaceFolder')),
  },
  { name: 'memory', description: 'A knowledge graph', entry: npx('@modelcontextprotocol/server-memory') },
  { name: 'fetch', description: 'Web pages as text; needs uv', entry: { command: 'uvx', args: ['mcp-server-fetch'] } },
  {
    name: 'github',
    description: 'Repositories, issues and pull requests; needs GITHUB_TOKEN',
    entry: {
      type: 'http',
      url: 'https://api.githubcopilot.com/mcp/',
      headers: { Authorization: `Bearer ${variable('GITHUB_TOKEN')}` },
    },
  },
  {
    name: 'deepwiki',
    description: 'Documentation of public repositories',
    entry: { type: 'http', url: 'https://mcp.deepwiki.com/mcp' },
  },
  {
    name: 'brave-search',
    description: 'Web search; needs BRAVE_API_KEY',
    entry: { ...npx('@brave/brave-search-mcp-server'), env: { BRAVE_API_KEY: variable('BRAVE_API_KEY') } },
  },
  { name: 'playwright', description: 'Drives a browser', entry: npx('@playwright/mcp') },
];
