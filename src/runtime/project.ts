import type { UserPaths } from '../config/paths.ts';
import type { Settings } from '../config/schema.ts';
import type { ProjectServers } from '../features/mcp/project-servers.ts';
import type { ClaudeDenial } from '../permissions/claude-settings.ts';
import type { Environment } from '../protocol/environment.ts';
import type { Model } from '../protocol/model.ts';
import type { Providers } from '../providers/registry.ts';
import type { Database } from '../store/database.ts';
import type { KeyValueStore } from '../store/key-value-store.ts';
import type { SavedRules } from '../store/project-data.ts';
import type { Sessions } from '../store/sessions.ts';
import type { Project } from './project-location.ts';

/** What a conversation needs from the app. Read `settings` and `providers` at each use: they reload. */
export interface Host {
  readonly env: Environment;
  readonly paths: UserPaths;
  readonly project: Project;
  readonly db: Database;
  readonly sessions: Sessions;
  readonly keyValues: KeyValueStore;
  readonly savedRules: SavedRules;
  readonly settings: Settings;
  readonly claudeDenials: readonly ClaudeDenial[];
  readonly providers: Providers;
  readonly servers: ProjectServers;
  readonly standIn?: Model;
  readonly untrusted: readonly string[];
}
