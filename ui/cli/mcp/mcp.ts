import type { Command } from 'commander';
import { type Cairn, type McpServers, mcpPresets } from '../../../src/index.ts';
import { withCairn } from '../open.ts';
import { print, printDisplay, printJson, printListing, warn } from '../output.ts';
import { stopOnSignal } from '../signals.ts';
import { defineAdding, editServers, type McpFlags, scopeOption } from './mcp-add.ts';

function list(servers: McpServers, json: boolean | undefined): Promise<void> {
  const { items, problems } = servers.list();
  for (const problem of problems) warn(problem);
  return printListing(
    {
      items: items.map(({ entry: _entry, ...facts }) => facts),
      header: ['name', 'transport', 'scope', 'status', 'server'],
      row: ({ name, transport, scope, status, target, problem }) => [name, transport, scope, status, problem ?? target],
      empty: 'No MCP server is set up. Add one with "cairn mcp add", or see "cairn mcp presets".',
    },
    json,
  );
}

async function nameOthers(cairn: Cairn): Promise<void> {
  for (const { kind, what, path, status, scope, reason } of await cairn.start().importable()) {
    const remedy = status === 'waiting' ? `"cairn import${scope === 'user' ? ' --yes' : ''}" brings it over.` : reason;
    if (kind === 'server' && status !== 'already there') warn(`Not in use: ${what}, from ${path}. ${remedy}`);
  }
}

async function get(servers: McpServers, name: string, json: boolean | undefined): Promise<void> {
  const { target: _target, trusted, entry, ...facts } = servers.find(name);
  const { type: _type, ...fields } = entry;
  if (json) return printJson({ ...fields, ...facts, trusted });
  const rows = Object.entries({ ...facts, ...fields }).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, typeof value === 'string' ? value : JSON.stringify(value)]],
  );
  await printDisplay({ kind: 'table', rows });
}

async function presets(json: boolean | undefined): Promise<void> {
  const items = (await mcpPresets()).map(({ entry: _entry, ...facts }) => facts);
  await printListing({ items, row: ({ name, description }) => [name, description], empty: '' }, json);
}

function remove(name: string, flags: McpFlags): Promise<void> {
  return editServers(flags, (servers) => {
    for (const file of servers.remove(name, flags.scope)) print(`Removed ${name} from ${file}.`);
  });
}

async function login(servers: McpServers, name: string): Promise<void> {
  const onUrl = (url: string): void => warn(`Opening your browser. If it does not open, go to:\n${url}`);
  await servers.login(name, { onUrl, signal: stopOnSignal() });
  print(`Logged in to ${name}.`);
}

function logout(servers: McpServers, name: string): void {
  print(servers.logout(name) ? `Logged out of ${name}.` : `You were not logged in to ${name}.`);
}

export function define(command: Command): void {
  const flags = (): McpFlags => command.optsWithGlobals<McpFlags>();
  const withServers = (use: (servers: McpServers) => void | Promise<void>): Promise<void> =>
    withCairn(flags(), async (cairn) => use(await cairn.mcp()));
  command
    .command('list', { isDefault: true })
    .description('the servers, without starting any')
    .action(() =>
      withCairn(flags(), async (cairn) => {
        await list(await cairn.mcp(), flags().json);
        await nameOthers(cairn);
      }),
    );
  command
    .command('get <name>')
    .description("a server's entry, with its secrets masked")
    .action((name: string) => withServers((servers) => get(servers, name, flags().json)));
  defineAdding(command);
  command
    .command('presets')
    .description('the servers that add-preset knows')
    .action(() => presets(flags().json));
  const removing = command
    .command('remove <name>')
    .description('remove a server')
    .addOption(scopeOption('which one, when both have the name'))
    .action((name: string) => remove(name, removing.optsWithGlobals<McpFlags>()));
  command
    .command('login <name>')
    .description('log in to a server in your browser')
    .action((name: string) => withServers((servers) => login(servers, name)));
  command
    .command('logout <name>')
    .description("forget a server's login")
    .action((name: string) => withServers((servers) => logout(servers, name)));
}
