import type { ProjectContext } from '../context.ts';
import { isDisabled, readEntries, type ServerEntries, type ServerEntry, winners } from './entries.ts';
import type { Pool, ServerUser } from './pool.ts';
import type { Server } from './server.ts';
import type { McpSettings } from './settings.ts';

type McpProject = ProjectContext<McpSettings>;

/** Servers outlive their last session by this long, since an HTTP server opens one for each request. */
const LINGER_MS = 5 * 60_000;

/** An entry, and why it is not in use if it is not. */
export type Listed = ServerEntry & { held?: 'disabled' | 'untrusted' | 'changed' };

export async function openPool(project: McpProject, users: ReadonlySet<ServerUser>): Promise<Pool> {
  const { Pool } = await import('./pool.ts');
  return new Pool(() => {
    const providerKeys = project.providers.secrets();
    const env = Object.entries(project.env).filter(([, value = '']) => !providerKeys.includes(value.trim()));
    return {
      env: Object.fromEntries(env),
      variables: project.env,
      providerKeys,
      tokensFile: project.paths.mcpTokensFile,
      keyValues: project.keyValues,
    };
  }, users);
}

/** The MCP servers of one project, which all its sessions share. */
export class ProjectServers {
  private readonly project: McpProject;
  private readonly users = new Set<ServerUser>();
  /** The project's entries as they were when trust was judged. Later ones have not been shown to the user. */
  private readonly judged: Set<string>;
  private read: ServerEntries & Pick<McpProject, 'settings'>;
  private pool?: Promise<Pool>;
  private linger?: NodeJS.Timeout;

  constructor(project: McpProject) {
    this.project = project;
    this.read = this.readFiles();
    this.judged = new Set(this.read.entries.map((entry) => JSON.stringify(entry)));
  }

  /** Those that another of the same name hides too. */
  get entries(): ServerEntry[] {
    if (this.read.settings !== this.project.settings) this.read = this.readFiles();
    return this.read.entries;
  }

  /** Why a file of servers could not be read. */
  get faults(): string[] {
    return this.read.faults;
  }

  /** Every entry that counts, and the project's that would if it were trusted. Starts nothing. */
  list(): Listed[] {
    const all = this.entries.map((entry): Listed => ({ ...entry, held: this.distrust(entry) }));
    const trusted = winners(all.filter(({ held }) => !held));
    return [
      ...trusted.map((entry): Listed => (isDisabled(entry) ? { ...entry, held: 'disabled' } : entry)),
      ...winners(all.filter(({ held }) => held)),
    ];
  }

  async servers(): Promise<Server[]> {
    const entries = this.list().filter(({ held }) => !held);
    if (entries.length === 0 && !this.pool) return [];
    this.pool ??= openPool(this.project, this.users);
    return (await this.pool).sync(entries);
  }

  /** Lets trust, when it is next given, cover what an import has just added to the project's settings. */
  judgeSettingsAgain(): void {
    for (const entry of this.entries)
      if (entry.source?.file.endsWith('/.cairn/config.json')) this.judged.add(JSON.stringify(entry));
  }

  /** Returns the function that lets go. */
  hold(user: ServerUser): () => void {
    clearTimeout(this.linger);
    this.users.add(user);
    return () => {
      this.users.delete(user);
      if (this.users.size === 0 && this.pool) this.linger = setTimeout(() => this.stop(), LINGER_MS).unref();
    };
  }

  async stop(): Promise<void> {
    clearTimeout(this.linger);
    await (await this.pool)?.stop();
  }

  private distrust(entry: ServerEntry): Listed['held'] {
    if (entry.scope !== 'project') return undefined;
    if (this.project.untrusted.length > 0) return 'untrusted';
    return this.judged.has(JSON.stringify(entry)) ? undefined : 'changed';
  }

  private readFiles(): ServerEntries & Pick<McpProject, 'settings'> {
    const { paths, cwd, folders, settings, untrusted } = this.project;
    const inSettings = settings.mcpServers !== undefined || untrusted.length > 0;
    return { ...readEntries({ cwd, folders, userSettings: paths.settingsFile, inSettings }), settings };
  }
}
