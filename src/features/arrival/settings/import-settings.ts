import path from 'node:path';
import { Bounds } from '../../../config/catalogue/bounds.ts';
import { readJsonFile, valueAt } from '../../../config/json-file.ts';
import { readPlainText } from '../../../platform/fs/encoding.ts';
import { followLinks } from '../../../platform/fs/paths.ts';
import { CairnError, messageOf } from '../../../protocol/errors.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { ImportHost } from '../host.ts';
import { type ImportItem, type ImportScope, shownPath } from '../item.ts';
import { type Dialect, findPlaces, type Place } from '../places.ts';
import { addClaudeSettings, askRulesOf } from './claude.ts';
import { DIALECTS } from './dialects.ts';
import { type Found, otherKeys, SettingsDraft } from './draft.ts';
import { addServers } from './servers.ts';

type Targeted = Found & Pick<ImportItem, 'scope' | 'target'>;

async function readSettings(file: string): Promise<JsonObject> {
  if (!file.endsWith('.toml')) return readJsonFile(file);
  const { parse, TomlError } = await import('smol-toml');
  try {
    return parse(readPlainText(file) ?? '');
  } catch (error) {
    // Its own message quotes the line, which may hold a key.
    throw error instanceof TomlError
      ? new CairnError(`${file}, line ${error.line}: not valid TOML. Mend the file and try again.`)
      : error;
  }
}

/** One pass over other agents' settings, which gathers what they would add to Cairn's. */
class SettingsImport {
  readonly drafts = new Map<string, SettingsDraft>();
  private readonly host: ImportHost;
  private readonly bounds: Bounds;
  private readonly ask: string[];

  constructor(host: ImportHost, ask: string[]) {
    this.host = host;
    this.bounds = new Bounds(host);
    this.ask = ask;
  }

  async itemsAt(place: Place): Promise<ImportItem[]> {
    const { project } = this.host;
    const where = { scope: place.scope, path: shownPath(project, place.file) };
    if ('advice' in place) return [{ ...where, kind: 'other', status: 'skipped', reason: place.advice }];
    try {
      const settings = await readSettings(place.scope === 'project' ? this.inProject(place.file) : place.file);
      const items = await this.take(settings, place, place.scope);
      // Claude Code keeps the servers that only this user has in this project there too.
      const local = place.dialect === 'claude-state' && valueAt(settings, ['projects', project.root, 'mcpServers']);
      if (local) items.push(...(await this.take({ mcpServers: local }, place, 'project')));
      return items.map((item) => ({ ...where, ...item }));
    } catch (error) {
      return [{ ...where, kind: 'other', status: 'failed', reason: messageOf(error) }];
    }
  }

  private async take(
    settings: JsonObject,
    place: Place & { dialect: Dialect },
    scope: ImportScope,
  ): Promise<Targeted[]> {
    const { env, paths, servers } = this.host.project;
    const target =
      scope === 'user' ? paths.settingsFile : this.inProject(path.join(place.folder, '.cairn/config.json'));
    const draft = this.drafts.get(target) ?? new SettingsDraft(target);
    this.drafts.set(target, draft);
    const targeted = (found: Found[]): Targeted[] => found.map((item) => ({ ...item, scope, target }));
    if (place.dialect === 'claude') return targeted(await addClaudeSettings(settings, place, this.ask, draft));
    const { keys, respell, records = [] } = DIALECTS[place.dialect];
    const key = keys.find((name) => name in settings) ?? '';
    const others = Object.fromEntries(
      servers.entries.filter((entry) => entry.scope === scope).map(({ name, written }) => [name, written]),
    );
    return targeted([
      ...(await addServers({ servers: settings[key], respell, others, env, from: place.scope, to: scope }, draft)),
      ...(records === 'all'
        ? []
        : otherKeys(settings, [key, ...records], 'Cairn takes only the MCP servers from this file.')),
    ]);
  }

  /** A repository's link must not get a private file copied into it, or its hooks into settings that need no trust. */
  private inProject(file: string): string {
    const real = followLinks(file);
    if (this.bounds.holds(real) && real !== followLinks(this.host.project.paths.settingsFile)) return file;
    throw new CairnError(`${file} leads out of the project, to ${real}. Make it a file of its own.`);
  }
}

/** Rules, hooks and MCP servers. Only those of the given scopes are saved; the others are left `waiting`. */
export async function importSettings(host: ImportHost, scopes: readonly ImportScope[]): Promise<ImportItem[]> {
  const { project } = host;
  const places = findPlaces(project);
  const ofClaude = places.filter((place) => 'dialect' in place && place.dialect === 'claude');
  const ask = await Promise.all(ofClaude.map(({ file }) => readSettings(file).then(askRulesOf, () => [])));
  const pass = new SettingsImport(host, ask.flat());
  const items: ImportItem[] = [];
  for (const place of places) items.push(...(await pass.itemsAt(place)));
  for (const [file, draft] of pass.drafts) {
    const waiting = items.filter(({ target, status }) => target === file && status === 'waiting');
    if (!waiting.some(({ scope }) => scopes.includes(scope))) continue;
    try {
      draft.save();
      for (const item of waiting) item.status = 'added';
    } catch (error) {
      for (const item of waiting) Object.assign(item, { status: 'failed', reason: messageOf(error) });
    }
  }
  return items;
}
