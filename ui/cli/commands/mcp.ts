import type { Command } from 'commander';
import { editJsonFile } from '../../../src/config/json-file.ts';
import { maskDeep } from '../../../src/config/secrets.ts';
import { TokenStore } from '../../../src/features/mcp/client/token-store.ts';
import { PRESETS } from '../../../src/features/mcp/presets.ts';
import type { Listed } from '../../../src/features/mcp/project-servers.ts';
import { shownEntry, shownTarget } from '../../../src/features/mcp/secrets.ts';
import { parseSpec, transportOf } from '../../../src/features/mcp/spec.ts';
import { CairnError, messageOf, UsageError } from '../../../src/protocol/errors.ts';
import type { LiveCairn } from '../../../src/runtime/cairn.ts';
import { withCairn } from '../open.ts';
import { print, printDisplay, printJson, printListing, warn } from '../output.ts';
import { stopOnSignal } from '../signals.ts';
import { defineAdding, editServers, type McpFlags, scopeOption } from './mcp-add.ts';

interface Description {
  name: string;
  transport: string;
  scope: string;
  status: string;
  trusted: boolean;
  target: string;
  file?: string;
  problem?: string;
}

function problemOf({ written, folder }: Listed, { env }: LiveCairn): string | undefined {
  try {
    parseSpec(written, { env, folder });
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function describe(entry: Listed, cairn: LiveCairn): Description {
  const { name, written, scope, held, source } = entry;
  const problem = problemOf(entry, cairn);
  return {
    ...{ name, transport: transportOf(written), scope },
    status: held ?? (problem ? 'invalid' : 'enabled'),
    trusted: held !== 'untrusted',
    target: maskDeep(shownTarget(written), cairn.project.providers.secrets()),
    file: source?.file,
    problem,
  };
}

function unknown(name: string): CairnError {
  return new CairnError(`There is no MCP server named "${name}". "cairn mcp list" shows them.`);
}

function find(cairn: LiveCairn, name: string): Listed {
  const entry = cairn.project.servers.list().find((candidate) => candidate.name === name);
  if (entry) return entry;
  throw unknown(name);
}

function list(cairn: LiveCairn, json: boolean | undefined): Promise<void> {
  const servers = cairn.project.servers;
  for (const fault of servers.faults) warn(fault);
  return printListing(
    {
      items: servers.list().map((entry) => describe(entry, cairn)),
      header: ['name', 'transport', 'scope', 'status', 'server'],
      row: ({ name, transport, scope, status, target, problem }) => [name, transport, scope, status, problem ?? target],
      empty: 'No MCP server is set up. Add one with "cairn mcp add", or see "cairn mcp presets".',
    },
    json,
  );
}

async function get(cairn: LiveCairn, name: string, json: boolean | undefined): Promise<void> {
  const entry = find(cairn, name);
  const { target: _target, trusted, ...facts } = describe(entry, cairn);
  const { type: _type, ...fields } = maskDeep(shownEntry(entry.written), cairn.project.providers.secrets());
  if (json) return printJson({ ...fields, ...facts, trusted });
  const rows = Object.entries({ ...facts, ...fields }).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, typeof value === 'string' ? value : JSON.stringify(value)]],
  );
  await printDisplay({ kind: 'table', rows });
}

function forgetLogin(entry: Listed, cairn: LiveCairn): boolean {
  if (problemOf(entry, cairn)) return false;
  const { url } = parseSpec(entry.written, { env: cairn.env, folder: entry.folder });
  return url !== undefined && new TokenStore(cairn.paths.mcpTokensFile, url).forget();
}

function remove(name: string, flags: McpFlags): Promise<void> {
  return editServers(flags, (cairn) => {
    const found = cairn.project.servers.entries.filter(
      (entry) => entry.name === name && entry.scope === (flags.scope ?? entry.scope),
    );
    const scopes = new Set(found.map(({ scope }) => scope));
    if (scopes.size === 0) throw unknown(name);
    if (scopes.size > 1) throw new UsageError(`Both you and the project have a ${name}. Choose with --scope.`);
    for (const entry of found) {
      if (!entry.source) continue;
      editJsonFile(entry.source.file, { key: entry.source.key, value: undefined });
      print(`Removed ${name} from ${entry.source.file}.`);
      if (entry.scope === 'user') forgetLogin(entry, cairn);
    }
    return scopes.has('project');
  });
}

async function login(cairn: LiveCairn, name: string): Promise<void> {
  const { held } = find(cairn, name);
  const server = (await cairn.project.servers.servers()).find((candidate) => candidate.name === name);
  const remedy = held === 'untrusted' ? 'Open cairn here to trust the project, or add --trust.' : 'Enable it first.';
  if (!server) throw new CairnError(`${name} is ${held}. ${remedy}`);
  await server.login((url) => warn(`Opening your browser. If it does not open, go to:\n${url}`), stopOnSignal());
  if (server.fault) throw new CairnError(`Logged in, but ${name} still does not connect. ${server.fault}`);
  print(`Logged in to ${name}.`);
}

export function define(command: Command): void {
  const flags = (): McpFlags => command.optsWithGlobals<McpFlags>();
  command
    .command('list', { isDefault: true })
    .description('the servers, without starting any')
    .action(() => withCairn(flags(), (cairn) => list(cairn, flags().json)));
  command
    .command('get <name>')
    .description("a server's entry, with its secrets masked")
    .action((name: string) => withCairn(flags(), (cairn) => get(cairn, name, flags().json)));
  defineAdding(command);
  command
    .command('presets')
    .description('the servers that add-preset knows')
    .action(() => {
      const items = PRESETS.map(({ name, description, entry }) => ({
        ...{ name, description },
        transport: transportOf(entry),
        target: shownTarget(entry),
      }));
      return printListing({ items, row: ({ name, description }) => [name, description], empty: '' }, flags().json);
    });
  const removing = command
    .command('remove <name>')
    .description('remove a server')
    .addOption(scopeOption('which one, when both have the name'))
    .action((name: string) => remove(name, removing.optsWithGlobals<McpFlags>()));
  command
    .command('login <name>')
    .description('log in to a server in your browser')
    .action((name: string) => withCairn(flags(), (cairn) => login(cairn, name)));
  command
    .command('logout <name>')
    .description("forget a server's login")
    .action((name: string) =>
      withCairn(flags(), (cairn) =>
        print(forgetLogin(find(cairn, name), cairn) ? `Logged out of ${name}.` : `You were not logged in to ${name}.`),
      ),
    );
}
