import { valueAt } from '../../config/json-file.ts';
import { maskSettings } from '../../config/secrets.ts';
import { loadMcpSecrets } from '../../features/mcp/index.ts';
import type { LiveProject } from '../project/project.ts';
import { splitKey } from '../project/settings-file.ts';

/** Servers are shown as they were written: once their variables are expanded, any argument may be a secret. */
export async function shownSettings({ settings, servers, providers }: LiveProject, key?: string): Promise<unknown> {
  const { shownEntry } = await loadMcpSecrets();
  const entries = servers
    .list()
    .filter(({ name, held }) => held !== 'untrusted' && name in (settings.mcpServers ?? {}));
  const mcpServers =
    settings.mcpServers && Object.fromEntries(entries.map(({ name, written }) => [name, shownEntry(written)]));
  const shown = maskSettings({ ...settings, mcpServers }, providers.secrets());
  return key === undefined ? shown : valueAt(shown, splitKey(key));
}
