import { once } from 'node:events';
import { bindCommands } from '../../protocol/command.ts';
import { RefusedError } from '../../protocol/errors.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { Turn } from '../../protocol/turn.ts';
import type { FeatureContext } from '../context.ts';
import { mcpCommands, promptCommands } from './commands.ts';
import { type ServerEntry, winners } from './entries.ts';
import type { Pool, ServerUser } from './pool.ts';
import { openPool, type ProjectServers } from './project-servers.ts';
import type { Server } from './server.ts';
import type { McpSettings } from './settings.ts';
import type { Toolset } from './tools/toolset.ts';

export type { McpAddition, McpPreset, McpScope, McpServerInfo, McpServers } from './api.ts';
export { ProjectServers } from './project-servers.ts';
export { mcpSettings } from './settings.ts';
export type { TransportName as McpTransport } from './spec.ts';

export const loadMcpApi = (): Promise<typeof import('./api.ts')> => import('./api.ts');
export const loadMcpSpec = (): Promise<typeof import('./spec.ts')> => import('./spec.ts');
export const loadMcpSecrets = (): Promise<typeof import('./secrets.ts')> => import('./secrets.ts');

/** Long enough for the first frame to be drawn before the SDK loads. */
const START_DELAY_MS = 200;

const NO_TOOLS: Toolset = { tools: [], sections: [] };

export interface McpFeature extends Extension {
  /**
   * Servers for this session alone, by name, each written as in the `mcpServers` setting. They take the place
   * of configured ones of the same name, start with the next turn, and end with the session.
   */
  add(servers: Record<string, unknown>): void;
  /** The servers in use, in the order of their names. This starts none. */
  servers(): Promise<Server[]>;
}

/** Tells the user each thing once. */
function warner({ emit }: FeatureContext): (text: string) => void {
  const told = new Set<string>();
  return (text) => {
    if (!told.has(text)) emit({ type: 'notice', level: 'warning', text });
    told.add(text);
  };
}

function troublesOf({ name, status, fault, offer, secrets, unset }: Server): string[] {
  const more = status === 'failed' ? ` /mcp ${name} shows its log.` : '';
  const troubles = [...(fault ? [`${fault}${more}`] : []), ...offer.warnings.map((text) => secrets.mask(text))];
  if (unset.length > 0 && !fault)
    troubles.push(`Not set, and so left empty: ${unset.join(', ')}. Write \${${unset[0]}:-} if that is meant.`);
  return troubles.map((text) => `MCP server ${name}: ${text}`);
}

export function openMcp(context: FeatureContext<McpSettings>, shared: ProjectServers): McpFeature {
  const { project, options, workspace } = context;
  const warn = warner(context);
  const turns = new Map<string, Turn>();
  const added: ServerEntry[] = [];
  let own: Promise<Pool> | undefined;
  let current: Server[] = [];
  let building: Promise<Toolset> | undefined;
  let turnSignal: AbortSignal | undefined;

  const user: ServerUser = {
    folders: [workspace.root, ...(options.addDirs ?? [])],
    onChange(server) {
      if (!current.includes(server)) return;
      if (server.fault) for (const text of troublesOf(server)) warn(text);
      context.statusChanged();
    },
  };
  const release = shared.hold(user);

  async function servers(): Promise<Server[]> {
    if (options.context === false) return [];
    if (added.length) own ??= openPool(project, new Set([user]));
    current = winners([...(await shared.servers()), ...((await own)?.sync(winners(added)) ?? [])]);
    return current;
  }

  async function start(): Promise<Server[]> {
    const all = await servers();
    if (options.context !== false) for (const fault of shared.faults) warn(`MCP servers left out: ${fault}`);
    for (const server of all) server.start();
    return all;
  }

  async function checkDenial(name: string): Promise<void> {
    const decision = await context.gate.decide(name, {}, context.mode());
    if (decision.verdict === 'refuse') throw new RefusedError(decision.reason);
  }

  async function build(): Promise<Toolset> {
    const all = await start();
    if (all.length === 0) return NO_TOOLS;
    const interrupted = turnSignal && !turnSignal.aborted ? [once(turnSignal, 'abort')] : [];
    await Promise.race([Promise.all(all.map((server) => server.settledOrSlow())), ...interrupted]);
    for (const text of all.flatMap(troublesOf)) warn(text);
    for (const { name, status } of all)
      if (status === 'starting') warn(`MCP server ${name} is still starting. Its tools join at a later turn.`);
    const { buildToolset } = await import('./tools/toolset.ts');
    // With no model chosen there is no window to overflow, and the tools can still be listed.
    const contextWindow = (): Promise<number> => (async () => context.model().contextWindow())().catch(() => Infinity);
    return buildToolset({
      servers: all,
      contextWindow,
      checkDenial,
      turnOf: (id) => turns.get(id),
      readOnly: context.profile().readOnlyMcp,
    });
  }

  /** `tools` and `sections` are asked for together, and must agree. */
  function toolset(): Promise<Toolset> {
    building ??= build().finally(() => {
      building = undefined;
    });
    return building;
  }

  const wanted = (): boolean =>
    (options.tools ?? context.profile().tools)?.some((name) => /^(mcp|\*)/.test(name)) ?? true;

  const offering = (isWanted: () => boolean): Extension => ({
    tools: async () => (isWanted() ? (await toolset()).tools : []),
    sections: async () => (isWanted() ? (await toolset()).sections : []),
    async aroundCall({ id, name }, run, turn) {
      if (name !== 'mcp_call') return run();
      turns.set(id, turn);
      return run().finally(() => turns.delete(id));
    },
  });

  const early = options.attended ? setTimeout(() => wanted() && start(), START_DELAY_MS).unref() : undefined;

  return {
    ...offering(wanted),
    forSubAgent: () => offering(wanted),
    commands: bindCommands(mcpCommands, { servers, shared, enabled: options.context !== false }),
    discoverCommands: async () => promptCommands(await servers()),
    servers,
    add(entries) {
      for (const [name, written] of Object.entries(entries))
        added.push({ name, written, scope: 'session', folder: workspace.root });
    },
    beforeTurn({ signal }) {
      turnSignal = signal;
    },
    badges() {
      const up = current.filter(({ status }) => status === 'connected').length;
      return current.some(({ fault }) => fault) ? [`mcp ${up}/${current.length}`] : [];
    },
    async close() {
      clearTimeout(early);
      current = [];
      release();
      await (await own)?.stop();
    },
  };
}
