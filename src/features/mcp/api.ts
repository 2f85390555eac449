import path from 'node:path';
import { editJsonFile, readJsonFile } from '../../config/json-file.ts';
import { CairnError, messageOf, UsageError } from '../../protocol/errors.ts';
import { MAX_NESTING, nestsTooDeep } from '../../protocol/json.ts';
import type { ProjectContext } from '../context.ts';
import { TokenStore } from './client/token-store.ts';
import { wrapperOf } from './entries.ts';
import { PRESETS } from './presets.ts';
import type { Listed, ProjectServers } from './project-servers.ts';
import { shownEntry, shownTarget } from './secrets.ts';
import { parseSpec, type TransportName, transportOf } from './spec.ts';

/** The user's settings, or the project's `.mcp.json`. */
export type McpScope = 'user' | 'project';

/** A server as it is configured, with its secrets masked. */
export interface McpServerInfo {
  name: string;
  transport: TransportName;
  scope: Listed['scope'];
  /** `changed` is a project's server that was added or edited after this Cairn was created. */
  status: 'enabled' | 'invalid' | 'disabled' | 'untrusted' | 'changed';
  trusted: boolean;
  /** Its command line or address. */
  target: string;
  file?: string;
  /** Why its entry cannot be used. */
  problem?: string;
  entry: Record<string, unknown>;
}

export interface McpPreset {
  name: string;
  description: string;
  transport: TransportName;
  target: string;
  /** What to pass to `add`. */
  entry: Record<string, unknown>;
}

export interface McpAddition {
  file: string;
  transport: TransportName;
  /** Variables that the entry names, and the environment lacks. */
  unset: string[];
}

interface McpProject extends ProjectContext {
  servers: ProjectServers;
  mask<Data>(data: Data): Data;
  keepingTrust(edit: () => void): void;
  reload(): void;
}

/** The configured MCP servers. Only `login` starts one. An edit leaves the project as trusted as it was. */
export interface McpServers {
  /** `problems` says why a file of servers could not be read. */
  list(): { items: McpServerInfo[]; problems: string[] };
  /** Throws when there is no such server. */
  find(name: string): McpServerInfo;
  /** `entry` is written as in the `mcpServers` setting. The default scope is the user's. */
  add(name: string, entry: unknown, scope?: McpScope): McpAddition;
  /** Returns the files that held it. It needs a `scope` when both have the name. */
  remove(name: string, scope?: McpScope): string[];
  /** Opens the browser. `onUrl` gets the address, for when that fails. */
  login(name: string, options?: { onUrl?(url: string): void; signal?: AbortSignal }): Promise<void>;
  /** False when there was no login to forget. */
  logout(name: string): boolean;
}

function problemOf({ env }: McpProject, { written, folder }: Listed): string | undefined {
  try {
    return parseSpec(written, { env, folder }).hazard;
  } catch (error) {
    return messageOf(error);
  }
}

function describe(project: McpProject, listed: Listed): McpServerInfo {
  const { name, written, scope, held, source } = listed;
  const problem = problemOf(project, listed);
  return {
    ...{ name, transport: transportOf(written), scope },
    status: held ?? (problem ? 'invalid' : 'enabled'),
    trusted: held !== 'untrusted',
    target: project.mask(shownTarget(written)),
    file: source?.file,
    problem,
    entry: project.mask(shownEntry(written)),
  };
}

function unknown(name: string): CairnError {
  return new CairnError(`There is no MCP server named "${name}". "cairn mcp list" shows them.`);
}

function find({ servers }: McpProject, name: string): Listed {
  const listed = servers.list().find((candidate) => candidate.name === name);
  if (listed) return listed;
  throw unknown(name);
}

function forgetLogin(project: McpProject, listed: Listed): boolean {
  if (problemOf(project, listed)) return false;
  const { url } = parseSpec(listed.written, { env: project.env, folder: listed.folder });
  return url !== undefined && new TokenStore(project.paths.mcpTokensFile, url).forget();
}

function write(project: McpProject, scope: Listed['scope'], edit: () => void): void {
  if (scope === 'project') project.keepingTrust(edit);
  else edit();
  project.reload();
}

function add(project: McpProject, name: string, entry: unknown, scope: McpScope): McpAddition {
  if (!/^[\p{L}\d][\p{L}\d_.-]*$/u.test(name))
    throw new UsageError("A server's name comes first, and holds only letters, digits, dots, - and _.");
  if (nestsTooDeep(entry)) throw new UsageError(`${name} was not added. It is nested over ${MAX_NESTING} levels deep.`);
  let unset: string[];
  try {
    ({ unset } = parseSpec(entry, { env: project.env, folder: project.cwd }));
  } catch (error) {
    throw new UsageError(`${name} was not added. ${messageOf(error)}`);
  }
  if (project.servers.entries.some((other) => other.name === name && other.scope === scope))
    throw new CairnError(`There is already a server named ${name}. Remove it first: cairn mcp remove ${name}`);
  const file = scope === 'user' ? project.paths.settingsFile : path.join(project.root, '.mcp.json');
  const key = [...(scope === 'user' ? ['mcpServers'] : wrapperOf(readJsonFile(file))), name];
  write(project, scope, () => editJsonFile(file, { key, value: entry, newFileMode: scope === 'user' ? 0o600 : 0o644 }));
  return { file, transport: transportOf(entry), unset };
}

function remove(project: McpProject, name: string, scope: McpScope | undefined): string[] {
  const found = project.servers.entries.filter(
    (entry) => entry.name === name && entry.scope === (scope ?? entry.scope),
  );
  const [first] = found;
  if (!first) throw unknown(name);
  if (found.some((entry) => entry.scope !== first.scope))
    throw new UsageError(`Both you and the project have a ${name}. Choose with --scope.`);
  const sources = found.flatMap(({ source }) => source ?? []);
  write(project, first.scope, () => {
    for (const { file, key } of sources) editJsonFile(file, { key, value: undefined });
  });
  if (first.scope === 'user') for (const entry of found) forgetLogin(project, entry);
  return sources.map(({ file }) => file);
}

export function mcpServersOf(project: McpProject): McpServers {
  const { servers } = project;
  return {
    list: () => ({ items: servers.list().map((listed) => describe(project, listed)), problems: servers.faults }),
    find: (name) => describe(project, find(project, name)),
    add: (name, entry, scope = 'user') => add(project, name, entry, scope),
    remove: (name, scope) => remove(project, name, scope),
    async login(name, { onUrl = () => {}, signal = new AbortController().signal } = {}) {
      const { held } = find(project, name);
      const server = (await servers.servers()).find((candidate) => candidate.name === name);
      const remedy =
        held === 'untrusted' ? 'Open cairn here to trust the project, or add --trust.' : 'Enable it first.';
      if (!server) throw new CairnError(`${name} is ${held}. ${remedy}`);
      await server.login(onUrl, signal);
      if (server.fault) throw new CairnError(`Logged in, but ${name} still does not connect. ${server.fault}`);
    },
    logout: (name) => forgetLogin(project, find(project, name)),
  };
}

export function describePresets(): McpPreset[] {
  return PRESETS.map(({ name, description, entry }) => ({
    ...{ name, description, transport: transportOf(entry), target: shownTarget(entry) },
    entry: structuredClone(entry),
  }));
}
