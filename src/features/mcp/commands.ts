import { once } from 'node:events';
import type { CommandContext, CommandResult, SlashCommand } from '../../protocol/command.ts';
import { CairnError } from '../../protocol/errors.ts';
import { plural } from '../../protocol/wording.ts';
import type { Listed, ProjectServers } from './project-servers.ts';
import type { Server } from './server.ts';

interface Context extends CommandContext {
  /** Those that this session uses. */
  servers(): Promise<Server[]>;
  shared: ProjectServers;
  enabled: boolean;
}

const HELD: Record<NonNullable<Listed['held']>, string> = {
  disabled: 'Its entry turns it off.',
  untrusted: 'It starts once you trust this project.',
  changed: 'Its entry changed during this run. Restart Cairn to use it.',
};

function counted(count: number, what: string): string[] {
  return count ? [plural(count, what)] : [];
}

function summary({ status, fault, offer }: Server): string {
  if (status !== 'connected') return fault;
  const resources = offer.hasResources ? ['resources'] : [];
  const skipped = counted(offer.warnings.length, 'warning');
  const parts = [counted(offer.tools.length, 'tool'), counted(offer.prompts.length, 'prompt'), resources, skipped];
  return parts.flat().join(', ') || 'It offers nothing.';
}

/** Starts the servers and waits for them, unless the user interrupts. The screen shows a slow one as it is. */
async function settle(servers: Server[], { signal, interactive }: CommandContext, patient: boolean): Promise<void> {
  for (const server of servers) server.start();
  const waits = servers.map((server) => (patient ? server.settled() : interactive || server.settledOrSlow()));
  await Promise.race([Promise.all(waits), once(signal, 'abort')]);
  if (signal.aborted) throw new CairnError('Interrupted.');
}

async function serverNamed(name: string, context: Context): Promise<Server> {
  const servers = await context.servers();
  const server = servers.find((candidate) => candidate.name === name);
  if (server) return server;
  const { held } = context.shared.list().find((entry) => entry.name === name) ?? {};
  if (held) throw new CairnError(`${name} is not running. ${HELD[held]}`);
  throw new CairnError(`There is no MCP server named "${name}". /mcp lists them.`);
}

async function overview(context: Context): Promise<CommandResult> {
  const servers = await context.servers();
  await settle(servers, context, false);
  const { shared } = context;
  const rows = [
    ...servers.map((server) => [server.name, server.status, summary(server)]),
    ...shared.list().flatMap(({ name, held }) => (held ? [[name, held, HELD[held]]] : [])),
    ...shared.faults.map((fault) => ['.mcp.json', 'unreadable', fault]),
  ];
  if (rows.length === 0)
    return { notice: 'No MCP server is set up. Add one with "cairn mcp add" or "cairn mcp add-preset".' };
  return {
    display: { kind: 'table', header: ['server', 'status', ''], rows },
    notice: servers.length ? '/mcp <server> shows its tools and log · /mcp reconnect [server]' : undefined,
  };
}

async function details(name: string, context: Context): Promise<CommandResult> {
  const server = await serverNamed(name, context);
  await settle([server], context, false);
  const { shownTarget } = await import('./secrets.ts');
  const { entry, offer, secrets, log } = server;
  const part = (title: string, lines: string[]): string[] => (lines.length ? ['', title, ...lines] : []);
  const names = (items: Array<{ name: string }>): string[] => items.map((item) => `  ${item.name}`);
  const lines = [
    [server.status, summary(server)].filter(Boolean).join(' · '),
    shownTarget(entry.written),
    ...(entry.source ? [`from ${entry.source.file}`] : []),
    ...part(
      'Warnings',
      offer.warnings.map((text) => `  ${secrets.mask(text)}`),
    ),
    ...part('Tools', names(offer.tools)),
    ...part('Prompts', names(offer.prompts)),
    ...part(
      'Log',
      log.lines().map((line) => `  ${line}`),
    ),
  ];
  return { viewer: `MCP server ${name}`, display: { kind: 'output', text: lines.join('\n') } };
}

function outcome(servers: Server[]): CommandResult {
  const rows = servers.map((server) => [server.name, server.status, summary(server)]);
  return { display: { kind: 'table', rows }, failed: servers.some(({ status }) => status !== 'connected') };
}

/** Without a name, those that are not connected. */
async function reconnect(name: string, context: Context): Promise<CommandResult> {
  const servers = name
    ? [await serverNamed(name, context)]
    : (await context.servers()).filter(({ status }) => status !== 'connected');
  if (servers.length === 0) return { notice: 'No server is down. Name one to restart it.' };
  for (const server of servers) void server.reconnect();
  await settle(servers, context, true);
  return outcome(servers);
}

async function login(name: string, context: Context): Promise<CommandResult> {
  const server = await serverNamed(name, context);
  const show = (url: string): void =>
    context.emit({ type: 'notice', text: `Log in to ${name} in your browser: ${url}` });
  await server.login(show, context.signal);
  return outcome([server]);
}

async function runPrompt(server: Server, name: string, line: string, context: CommandContext): Promise<CommandResult> {
  await settle([server], context, true);
  const { fetchPrompt } = await import('./prompts.ts');
  return { input: { type: 'prompt', message: await fetchPrompt(server, name, line, context.signal) } };
}

export const mcpCommands: SlashCommand<Context>[] = [
  {
    name: 'mcp',
    group: 'Knowledge',
    args: '[server]',
    description: 'MCP servers: status, logs, reconnect, login',
    async run(args, context) {
      if (!context.enabled) return { notice: '--no-context starts no MCP server.' };
      const [, action, rest = ''] = /^(reconnect|login|logs|prompt)(?:\s+(.*))?$/s.exec(args) ?? [];
      if (action === 'reconnect') return reconnect(rest, context);
      if (!action) return args ? details(args, context) : overview(context);
      if (!rest) throw new CairnError(`Name a server: /mcp ${action} <server>`);
      if (action !== 'prompt') return (action === 'login' ? login : details)(rest, context);
      const [, server = '', prompt = '', line = ''] = /^(\S+)\s*(\S*)\s*(.*)$/s.exec(rest) ?? [];
      return runPrompt(await serverNamed(server, context), prompt, line, context);
    },
  },
];

/** Each server's prompts, as far as they are known. This starts no server and waits for none. */
export async function promptCommands(servers: Server[]): Promise<SlashCommand[]> {
  if (servers.length === 0) return [];
  const [{ byPrefix, named }, { usageOf }] = await Promise.all([import('./tools/names.ts'), import('./prompts.ts')]);
  return [...byPrefix(servers)].flatMap(([prefix, server]) =>
    named(prefix, server.prompts).map(([name, prompt]) => ({
      name: `${prefix.slice('mcp__'.length, -'__'.length)}:${name.slice(prefix.length)}`,
      aliases: [name],
      args: usageOf(prompt) || undefined,
      description: prompt.description?.trim().split('\n')[0] || `A prompt of ${server.name}`,
      run: (line, context) => runPrompt(server, prompt.name, line, context),
    })),
  );
}
