import { ruleMeaning } from '../../../permissions/rules.ts';
import type { Environment } from '../../../protocol/environment.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import { loadMcpSpec } from '../../mcp/index.ts';
import type { ImportScope } from '../item.ts';
import { type Found, holdsSecret, isEmpty, type SettingsDraft, skipped } from './draft.ts';

const UNDERSTOOD =
  'type transport command args env cwd url serverUrl headers oauth timeout startTimeout required enabled disabled'.split(
    ' ',
  );
/** Labels and editors' conveniences, and what skips approvals: leaving those out only makes Cairn ask. */
const HARMLESS = 'name description version gallery dev trust autoApprove alwaysAllow'.split(' ');

export interface ServerSource {
  servers: unknown;
  respell(entry: JsonObject): JsonObject;
  /** Cairn's servers from elsewhere than the draft, by name. */
  others: JsonObject;
  env: Environment;
  /** A project's file may get committed. */
  from: ImportScope;
  to: ImportScope;
}

function targetOf(entry: unknown): string {
  return isObject(entry) ? JSON.stringify([entry.command, entry.args ?? [], entry.url ?? entry.serverUrl]) : '';
}

export async function addServers(
  { servers, respell, others, env, from, to }: ServerSource,
  draft: SettingsDraft,
): Promise<Found[]> {
  const { parseSpec } = await loadMcpSpec();

  function add(name: string, written: unknown): Found {
    if (!isObject(written)) return skipped('server', name, 'It must be an object with a "command" or a "url".');
    const { hidden = [], ...respelt } = respell(written);
    const fields = Object.entries(respelt).filter(([key, value]) => value != null && !HARMLESS.includes(key));
    const entry = Object.fromEntries(fields);
    const present = draft.get('mcpServers', name) ?? (Object.hasOwn(others, name) ? others[name] : undefined);
    if (present && targetOf(present) === targetOf(entry))
      return { kind: 'server', what: name, status: 'already there' };
    if (present) return skipped('server', name, 'Cairn has another server of this name.');
    const unknown = Object.keys(entry).filter((key) => !UNDERSTOOD.includes(key));
    const denials = [hidden].flat().map((tool) => `mcp__${name}__${tool}`);
    if (unknown.length)
      return skipped('server', name, `Cairn cannot apply its "${unknown.join('", "')}". Use cairn mcp add.`);
    if (!denials.every(ruleMeaning)) return skipped('server', name, 'Cairn cannot deny the tools that it turns off.');
    const [foreign] = /\{file:[^}]*\}|\$\{(command|config):[^}]*\}/.exec(JSON.stringify(entry)) ?? [];
    if (foreign)
      return skipped('server', name, `Cairn cannot fill in ${foreign}. Name an environment variable there instead.`);
    try {
      // Its address may come from a variable that is set only later.
      parseSpec(String(entry.url).startsWith('$') ? { ...entry, url: 'http://localhost' } : entry, {
        env,
        folder: '/',
      });
    } catch (error) {
      return skipped('server', name, messageOf(error));
    }
    if (from !== to && holdsSecret(entry))
      return skipped(
        'server',
        name,
        'It seems to hold a secret, which is not copied into a project. Use cairn mcp add.',
      );
    for (const rule of denials)
      if (!draft.list('permissions', 'deny').includes(rule)) draft.append(['permissions', 'deny'], rule);
    draft.set(['mcpServers', name], entry);
    const reason =
      to === 'project' && holdsSecret(entry)
        ? 'It seems to hold a secret: keep .cairn/config.json out of git.'
        : undefined;
    return { kind: 'server', what: name, status: 'waiting', reason };
  }

  if (!isObject(servers))
    return isEmpty(servers) ? [] : [skipped('server', 'its servers', 'They must be listed by name.')];
  return Object.entries(servers).map(([name, written]) => add(name, written));
}
