import { saveKey } from '../config/keys.ts';
import { type UserPaths, userPaths } from '../config/paths.ts';
import type { Settings } from '../config/schema.ts';
import { maskKeys } from '../config/secrets.ts';
import { saveSetting } from '../config/settings.ts';
import { ProjectServers } from '../features/mcp/project-servers.ts';
import { forgetDeletedSessions } from '../features/undo/index.ts';
import type { ClaudeDenial } from '../permissions/claude-settings.ts';
import type { Environment } from '../protocol/environment.ts';
import { CairnError } from '../protocol/errors.ts';
import type { Model } from '../protocol/model.ts';
import type { Providers } from '../providers/registry.ts';
import { Database, IN_MEMORY } from '../store/database.ts';
import { KeyValueStore } from '../store/key-value-store.ts';
import { MIGRATIONS } from '../store/migrations.ts';
import { PromptHistory, SavedRules } from '../store/project-data.ts';
import { Sessions } from '../store/sessions.ts';
import { Session } from '../store/stored-session.ts';
import { type Configuration, loadConfiguration, trustKey } from './configuration.ts';
import type { AppOptions, RunOptions } from './options.ts';
import type { Host } from './project.ts';
import { findProject, type Project } from './project-location.ts';
import { Conversation } from './session.ts';

/** One project's settings, store and providers, and the conversations made from them. */
export class App implements Host {
  readonly env: Environment;
  readonly paths: UserPaths;
  readonly project: Project;
  readonly db: Database;
  /** Why the database could not be opened. Cairn then works from memory, and saves nothing. */
  readonly storeError?: CairnError;
  readonly sessions: Sessions;
  readonly keyValues: KeyValueStore;
  readonly savedRules: SavedRules;
  readonly prompts: PromptHistory;
  readonly standIn?: Model;
  readonly servers: ProjectServers;
  private readonly options: AppOptions;
  private configuration: Configuration;
  private readonly open = new Set<Conversation>();
  private forgetting?: Promise<void>;

  constructor(options: AppOptions) {
    this.options = options;
    this.env = options.env;
    this.standIn = options.standIn;
    this.paths = userPaths(options.env);
    this.project = findProject(options.cwd, this.paths.config);
    try {
      this.db = new Database(this.paths.database, MIGRATIONS);
    } catch (error) {
      if (!(error instanceof CairnError)) throw error;
      this.storeError = error;
      this.db = new Database(IN_MEMORY, MIGRATIONS);
    }
    this.sessions = new Sessions(this.db);
    this.keyValues = new KeyValueStore(this.db);
    this.savedRules = new SavedRules(this.db, this.project.id);
    this.prompts = new PromptHistory(this.db, this.project.id, (text) => maskKeys(text, this.providers.secrets()));
    this.configuration = this.load();
    // Read now, so that the project's servers are the ones that trust was judged on.
    this.servers = new ProjectServers(this);
  }

  get settings(): Settings {
    return this.configuration.settings;
  }

  get claudeDenials(): readonly ClaudeDenial[] {
    return this.configuration.claudeDenials;
  }

  get providers(): Providers {
    return this.configuration.providers;
  }

  /** The project's files that are ignored until `trust()`, relative to the working folder. */
  get untrusted(): readonly string[] {
    return this.configuration.untrusted;
  }

  /** What the user should be told on starting, apart from `untrusted`. */
  get warnings(): string[] {
    const store = this.storeError ? [`${this.storeError.message} Until then, sessions are not saved.`] : [];
    return [...store, ...this.settingsWarnings];
  }

  get settingsWarnings(): readonly string[] {
    return this.configuration.warnings;
  }

  /** Trusts the project's files as they were when `untrusted` was read, until one of them changes. */
  trust(): void {
    this.keyValues.set(trustKey(this.project), this.configuration.trustDigest);
    this.reload();
  }

  /** Saves one of the user's settings, such as `['theme']`. An undefined value removes it. */
  saveSetting(key: string[], value: unknown): void {
    saveSetting(this.paths.settingsFile, key, value, this.env);
    this.reload();
  }

  saveKey(provider: string, key: string | undefined): void {
    saveKey(this.paths.keysFile, provider, key);
    this.reload();
  }

  /** A draft, saved with its first message. */
  start(options: RunOptions = {}): Conversation {
    const run = { ...this.options.defaults, ...options };
    const draft = this.sessions.draft(this.project.id, run.root ?? this.project.cwd);
    return this.converse(run.save === false ? new Session(this.db, draft.info, 'ephemeral') : draft, run);
  }

  /** Throws `SessionInUseError` when another process has the session; `fork` is the way round that. */
  resume(idOrPrefix: string, options: RunOptions = {}): Conversation {
    if (this.storeError) throw this.storeError;
    const run = { ...this.options.defaults, ...options };
    if (run.save !== false) return this.converse(this.sessions.open(idOrPrefix), run);
    return this.converse(new Session(this.db, this.sessions.find(idOrPrefix), 'ephemeral'), run);
  }

  /** Opens a copy of a session, up to but not including `endSeq`. */
  fork(idOrPrefix: string, endSeq?: number, options: RunOptions = {}): Conversation {
    const { id } = this.sessions.fork(idOrPrefix, endSeq);
    try {
      return this.resume(id, options);
    } catch (error) {
      this.sessions.delete(id);
      throw error;
    }
  }

  /** Its checkpoints follow in a moment, and by `close` at the latest. */
  deleteSession(id: string): void {
    this.sessions.delete(id);
    this.forgetting = forgetDeletedSessions(this);
  }

  /** Stops and closes every conversation, then the MCP servers and the database. */
  async close(): Promise<void> {
    await Promise.all([...this.open].map((conversation) => conversation.close()));
    await this.servers.stop();
    await this.forgetting;
    this.db.close();
  }

  private converse(session: Session, run: RunOptions): Conversation {
    try {
      const conversation: Conversation = new Conversation(this, session, run, () => this.open.delete(conversation));
      this.open.add(conversation);
      return conversation;
    } catch (error) {
      session.close();
      throw error;
    }
  }

  private load(): Configuration {
    const { paths, project, env, keyValues } = this;
    return loadConfiguration({ paths, project, env, keyValues, trustAll: this.options.trust ?? false });
  }

  private reload(): void {
    this.configuration = this.load();
  }
}
