/** How each agent writes an MCP server down. */

import { isObject, type JsonObject } from '../../../protocol/json.ts';
import type { Dialect } from '../places.ts';

interface ServerDialect {
  /** Where the servers are: under the first of these that is there. */
  keys: string[];
  /** The entry under Cairn's keys. `hidden` lists tools that must not be used. Unknown keys pass through. */
  respell(entry: JsonObject): JsonObject;
  /** Keys beside the servers that are the agent's own records, and no settings. */
  records?: string[] | 'all';
}

const variable = (name: unknown): string => `\${${name}}`;

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}

function merged(...parts: unknown[]): JsonObject | undefined {
  const whole: JsonObject = Object.assign({}, ...parts.filter(isObject));
  return Object.keys(whole).length > 0 ? whole : undefined;
}

const seconds = (ms: unknown): unknown => (typeof ms === 'number' ? Math.min(3600, ms / 1000) : ms);

function fromCodex(entry: JsonObject): JsonObject {
  const { bearer_token_env_var: token, http_headers, env_http_headers, env_vars, env, ...timed } = entry;
  const { startup_timeout_sec, startup_timeout_ms, tool_timeout_sec, disabled_tools, ...rest } = timed;
  const passed = [env_vars ?? []].flat().map((name) => (isObject(name) ? name.name : name));
  return {
    ...rest,
    env: merged(Object.fromEntries(passed.map((name) => [name, variable(`${name}:-`)])), env),
    headers: merged(
      http_headers,
      mapStrings(env_http_headers, variable),
      token && { Authorization: `Bearer ${variable(token)}` },
    ),
    startTimeout: startup_timeout_sec ?? seconds(startup_timeout_ms),
    timeout: tool_timeout_sec,
    hidden: disabled_tools,
  };
}

function fromGemini(entry: JsonObject): JsonObject {
  const { httpUrl, url = httpUrl, timeout, excludeTools, ...rest } = entry;
  const braced = mapStrings({ ...rest, url }, (text) => text.replace(/\$([A-Za-z_]\w*)/g, (_, name) => variable(name)));
  return { ...merged(braced), timeout: seconds(timeout), hidden: excludeTools };
}

function fromOpencode(entry: JsonObject): JsonObject {
  const braced = merged(mapStrings(entry, (text) => text.replace(/\{env:(\w+)\}/g, (_, name) => variable(name))));
  // Its timeout is for listing the tools.
  const { type: _type, command: words, environment, timeout, oauth, ...rest } = braced ?? {};
  const [command, ...args] = [words ?? []].flat();
  const startTimeout = seconds(timeout);
  return {
    command,
    args: args.length ? args : undefined,
    env: environment,
    oauth: oauth || undefined,
    startTimeout,
    ...rest,
  };
}

const asItIs = (entry: JsonObject): JsonObject => entry;

export const DIALECTS: Record<Exclude<Dialect, 'claude'>, ServerDialect> = {
  'claude-state': { keys: ['mcpServers'], respell: asItIs, records: 'all' },
  vscode: { keys: ['servers', 'mcpServers'], respell: asItIs, records: ['inputs'] },
  cursor: { keys: ['mcpServers', 'servers'], respell: asItIs },
  codex: { keys: ['mcp_servers'], respell: fromCodex, records: ['projects', 'notice'] },
  gemini: { keys: ['mcpServers'], respell: fromGemini },
  opencode: { keys: ['mcp'], respell: fromOpencode },
};
