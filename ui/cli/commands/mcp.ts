import type { Command } from 'commander';
import { editJsonFile } from '../../../src/config/json-file.ts';
import { maskDeep } from '../../../src/config/secrets.ts';
import { TokenStore } from '../../../src/features/mcp/client/token-store.ts';
import { PRESETS } from '../../../src/features/mcp/presets.ts';
import type { Listed } from '../../../src/features/mcp/project-servers.ts';
import { shownEntry, shownTarget } from '../../../src/features/mcp/secrets.ts';
import { parseSpec, transportOf } from '../../../src/features/mcp/spec.ts';
import { CairnError, messageOf, UsageError } from '../../../src/protocol/errors.ts';
import type { App } from '../../../src/runtime/cairn.ts';
import { withApp } from '../open.ts';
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

function problemOf({ written, folder }: Listed, { env }: App): string | undefined {
  try {
    parseSpec(written, { env, folder });
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function describe(entry: Listed, app: App): Description {
  const { name, written, scope, held, source } = entry;
  const problem = problemOf(entry, app);
  return {
    ...{ name, transport: transportOf(written), scope },
    status: held ?? (problem ? 'invalid' : 'enabled'),
    trusted: held !== 'untrusted',
    target: maskDeep(shownTarget(written), app.providers.secrets()),
    file: source?.file,
    problem,
  };
}

function unknown(name: string): CairnError {
  return new CairnError(`There is no MCP server named "${name}". "cairn mcp list" shows them.`);
}

function find(app: App, name: string): Listed {
  const entry = app.servers.list().find((candidate) => candidate.name === name);
  if (entry) return entry;
  throw unknown(name);
}

function list(app: App, json: boolean | undefined): Promise<void> {
  const servers = app.servers;
  for (const fault of servers.faults) warn(fault);
  return printListing(
    {
      items: servers.list().map((entry) => describe(entry, app)),
      header: ['name', 'transport', 'scope', 'status', 'server'],
      row: ({ name, transport, scope, status, target, problem }) => [name, transport, scope, status, problem ?? target],
      empty: 'No MCP server is set up. Add one with "cairn mcp add", or see "cairn mcp presets".',
    },
    json,
  );
}

async function get(app: App, name: string, json: boolean | undefined): Promise<void> {
  const entry = find(app, name);
  const { target: _target, trusted, ...facts } = describe(entry, app);
  const { type: _type, ...fields } = maskDeep(shownEntry(entry.written), app.providers.secrets());
  if (json) return printJson({ ...fields, ...facts, trusted });
  const rows = Object.entries({ ...facts, ...fields }).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, typeof value === 'string' ? value : JSON.stringify(value)]],
  );
  await printDisplay({ kind: 'table', rows });
}

function forgetLogin(entry: Listed, app: App): boolean {
  if (problemOf(entry, app)) return false;
  const { url } = parseSpec(entry.written, { env: app.env, folder: entry.folder });
  return url !== undefined && new TokenStore(app.paths.mcpTokensFile, url).forget();
}

function remove(name: string, flags: McpFlags): Promise<void> {
  return editServers(flags, (app) => {
    const found = app.servers.entries.filter(
      (entry) => entry.name === name && entry.scope === (flags.scope ?? entry.scope),
    );
    const scopes = new Set(found.map(({ scope }) => scope));
    if (scopes.size === 0) throw unknown(name);
    if (scopes.size > 1) throw new UsageError(`Both you and the project have a ${name}. Choose with --scope.`);
    for (const entry of found) {
      if (!entry.source) continue;
      editJsonFile(entry.source.file, { key: entry.source.key, value: undefined });
      print(`Removed ${name} from ${entry.source.file}.`);
      if (entry.scope === 'user') forgetLogin(entry, app);
    }
    return scopes.has('project');
  });
}

async function login(app: App, name: string): Promise<void> {
  const { held } = find(app, name);
  const server = (await app.servers.servers()).find((candidate) => candidate.name === name);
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
    .action(() => withApp(flags(), (app) => list(app, flags().json)));
  command
    .command('get <name>')
    .description("a server's entry, with its secrets masked")
    .action((name: string) => withApp(flags(), (app) => get(app, name, flags().json)));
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
    .action((name: string) => withApp(flags(), (app) => login(app, name)));
  command
    .command('logout <name>')
    .description("forget a server's login")
    .action((name: string) =>
      withApp(flags(), (app) =>
        print(forgetLogin(find(app, name), app) ? `Logged out of ${name}.` : `You were not logged in to ${name}.`),
      ),
    );
}
