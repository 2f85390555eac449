import type { Profile } from '../../agent/profiles/profiles.ts';
import type { Catalogue } from '../../config/catalogue/catalogue.ts';
import type { Gate } from '../../protocol/gate.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import type { ProjectContext } from '../context.ts';
import type { ProjectServers } from '../mcp/index.ts';

/** What an import needs of a session. */
export interface ImportHost {
  project: ProjectContext & {
    servers: ProjectServers;
    profiles(): Catalogue<Profile>;
    mask<Data>(data: Data): Data;
    /** Reads the settings again, so that what was imported can be trusted and used without a restart. */
    reloadImported(): void;
  };
  workspace: Workspace;
  gate: Gate;
}
