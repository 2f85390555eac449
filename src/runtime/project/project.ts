import path from 'node:path';
import { findProfile, loadProfiles, type Profile } from '../../agent/profiles/profiles.ts';
import type { Catalogue } from '../../config/catalogue/catalogue.ts';
import type { UserPaths } from '../../config/paths.ts';
import { maskDeep } from '../../config/secrets.ts';
import { mayHaveNews } from '../../features/arrival/index.ts';
import type { ProjectContext } from '../../features/context.ts';
import { ProjectServers } from '../../features/mcp/index.ts';
import { searchIndexOf, searchSessions } from '../../features/search/index.ts';
import type { ClaudeDenial } from '../../permissions/claude-settings.ts';
import type { Environment } from '../../protocol/environment.ts';
import type { CairnError } from '../../protocol/errors.ts';
import type { Model } from '../../protocol/model.ts';
import type { Providers } from '../../providers/registry.ts';
import type { Database } from '../../store/database.ts';
import type { KeyValueStore } from '../../store/key-value-store.ts';
import { adoptProject, followRename, lostProjects } from '../../store/moved-project.ts';
import { PromptHistory, SavedRules } from '../../store/project-data.ts';
import type { SessionInfo } from '../../store/session-info.ts';
import type { SessionFilter, Sessions } from '../../store/sessions.ts';
import type { Project } from '../api/project.ts';
import type { Settings } from '../settings.ts';
import { type Configuration, type ConfigurationSources, loadConfiguration, trustKey } from './configuration.ts';
import type { ProjectLocation } from './location.ts';
import type { UserStore } from './user-store.ts';

/** What every project of one Cairn shares. */
export interface SharedParts {
  env: Environment;
  paths: UserPaths;
  store: UserStore;
  standIn?: Model;
}

/** One folder's settings, trust, rules, providers and MCP servers. Each session belongs to one. */
export class LiveProject implements Project, ProjectContext<Settings> {
  readonly id: string;
  readonly root: string;
  readonly cwd: string;
  readonly folders: string[];
  readonly env: Environment;
  readonly paths: UserPaths;
  readonly db: Database;
  readonly storeError?: CairnError;
  readonly sessions: Sessions;
  readonly keyValues: KeyValueStore;
  readonly standIn?: Model;
  readonly savedRules: SavedRules;
  readonly prompts: PromptHistory;
  readonly servers: ProjectServers;
  private readonly sources: ConfigurationSources;
  private readonly renamedFrom?: string;
  private configuration: Configuration;

  /** `trustAll` trusts it for this run, whatever it holds. */
  constructor(location: ProjectLocation, { env, paths, store, standIn }: SharedParts, trustAll: boolean) {
    ({ id: this.id, root: this.root, cwd: this.cwd, folders: this.folders } = location);
    ({ db: this.db, storeError: this.storeError, sessions: this.sessions, keyValues: this.keyValues } = store);
    this.env = env;
    this.paths = paths;
    this.standIn = standIn;
    this.renamedFrom = followRename(this.db, this.keyValues, this.id);
    this.savedRules = new SavedRules(this.db, this.id);
    this.prompts = new PromptHistory(this.db, this.id);
    this.sources = { paths, project: location, env, keyValues: this.keyValues, trustAll, keyCommands: new Map() };
    this.configuration = loadConfiguration(this.sources);
    // Read now, so that the project's servers are the ones that trust was judged on.
    this.servers = new ProjectServers(this);
  }

  get settings(): Settings {
    return this.configuration.settings;
  }

  get providers(): Providers {
    return this.configuration.providers;
  }

  get claudeDenials(): readonly ClaudeDenial[] {
    return this.configuration.claudeDenials;
  }

  get extensionFiles(): readonly string[] {
    return this.configuration.extensionFiles;
  }

  get untrusted(): readonly string[] {
    return this.configuration.untrusted;
  }

  get warnings(): string[] {
    const store = this.storeError ? [`${this.storeError.message} Until then, sessions are not saved.`] : [];
    const renamed = this.renamedFrom
      ? [`This project was at ${this.renamedFrom}. Its sessions and memory have followed it.`]
      : [];
    return [...store, ...renamed, ...this.settingsWarnings];
  }

  get settingsWarnings(): readonly string[] {
    return this.configuration.warnings;
  }

  trust(): void {
    this.keyValues.set(trustKey(this.sources.project), this.configuration.trustDigest);
    this.reload();
  }

  lostProjects(): string[] {
    return lostProjects(this.db);
  }

  adopt(folder: string): number {
    return adoptProject(this.db, path.resolve(this.cwd, folder), this.id);
  }

  profiles(): Catalogue<Profile> {
    return loadProfiles(this);
  }

  profile(name: string): Profile {
    return findProfile(this.profiles(), name);
  }

  /** The user's own edit of the project's files leaves it trusted if it was. Trust for one run is never saved. */
  keepingTrust(edit: () => void): void {
    const wasTrusted = loadConfiguration({ ...this.sources, trustAll: false }).untrusted.length === 0;
    edit();
    this.reload();
    if (wasTrusted) this.trust();
  }

  async listFiles(signal: AbortSignal, onFile?: (file: string) => void): Promise<string[]> {
    const keep = (file: string): boolean => {
      onFile?.(file);
      return true;
    };
    return (await import('../../platform/fs/files.ts')).listFiles(this.cwd, signal, { keep });
  }

  searchSessions(text: string, filter: SessionFilter): SessionInfo[] {
    return searchIndexOf(this).search(text, filter);
  }

  async searchSessionsByMeaning(text: string, filter: SessionFilter, signal: AbortSignal): Promise<SessionInfo[]> {
    return (await searchSessions(this, text, filter, signal)).found.map(({ info }) => info);
  }

  mask<Data>(data: Data): Data {
    return maskDeep(data, this.providers.secrets());
  }

  hasImportNews(): boolean {
    return !this.standIn && mayHaveNews(this, 'screen');
  }

  reloadImported(): void {
    this.reload();
    this.servers.judgeSettingsAgain();
  }

  reload(): void {
    this.configuration = loadConfiguration(this.sources);
  }
}
