import { BYTES_PER_TOKEN } from '../../../agent/prompt/tokens.ts';
import type { PromptSection } from '../../../protocol/extension.ts';
import type { Tool } from '../../../protocol/tool.ts';
import type { Turn } from '../../../protocol/turn.ts';
import type { Server } from '../server.ts';
import { byPrefix } from './names.ts';
import { callTool, searchTool } from './search-tools.ts';
import { type DenialCheck, resourceTool, serverTools } from './tools.ts';

const WINDOW_SHARE = 0.1;
/** Past this, models choose better from a search than from the whole list. */
const MAX_SCHEMA_TOKENS = 10_000;
/** Chat endpoints take 128 tools, Cairn's own among them. */
const MAX_TOOLS = 96;

export interface Toolset {
  tools: Tool[];
  sections: PromptSection[];
}

export interface ToolsetSources {
  servers: Server[];
  contextWindow(): Promise<number>;
  checkDenial: DenialCheck;
  /** Leaves out the tools that may change something. */
  readOnly?: boolean;
  turnOf(callId: string): Turn | undefined;
}

function instructionsOf({ name, offer, secrets }: Server, [first]: Tool[]): PromptSection[] {
  if (!offer.instructions || !first) return [];
  const text = `<mcp-server name=${JSON.stringify(name)}>\n${secrets.maskCredentials(offer.instructions)}\n</mcp-server>`;
  return [{ name: `mcp ${name}`, needs: first.name, render: () => text }];
}

/** What the servers add to a request, as they stand now. */
export async function buildToolset({
  servers,
  contextWindow,
  checkDenial,
  turnOf,
  readOnly,
}: ToolsetSources): Promise<Toolset> {
  const prefixed = [...byPrefix(servers)];
  const groups = prefixed.map(([prefix, server]) => ({
    server,
    tools: serverTools(server, prefix, checkDenial).filter(
      (tool) => !readOnly || tool.touches?.({}).external?.readOnly,
    ),
  }));
  const direct = groups.flatMap(({ tools }) => tools);
  const sections = groups.flatMap(({ server, tools }) => instructionsOf(server, tools));
  const withResources = new Map(prefixed.filter(([, server]) => server.offer.hasResources));
  const resources = withResources.size ? [resourceTool(withResources, checkDenial)] : [];
  const schemas = direct.map(({ name, description, parameters }) => ({ name, description, parameters }));
  const tokens = Buffer.byteLength(JSON.stringify(schemas)) / BYTES_PER_TOKEN;
  const few = direct.length <= MAX_TOOLS && tokens <= MAX_SCHEMA_TOKENS;
  if (direct.length === 0 || (few && tokens <= WINDOW_SHARE * (await contextWindow())))
    return { tools: [...direct, ...resources], sections };

  // Such a profile names its tools, so it cannot search for them.
  if (readOnly) return { tools: [...direct.slice(0, MAX_TOOLS), ...resources], sections };
  const searched = groups.filter(({ tools }) => tools.length > 0).map(({ server }) => server.name);
  // A profile or `--tools` that names some of them still gets those directly.
  const byName = direct.map((tool): Tool => ({ ...tool, audience: 'named' }));
  return { tools: [...byName, searchTool(direct, searched), callTool(direct, turnOf), ...resources], sections };
}
