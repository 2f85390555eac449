import { type ImportedSession, loadSessionImport } from '../../features/arrival/index.ts';
import { findPreferences, type Preference } from '../../features/environment/index.ts';
import { type ExportRequest, loadExportApi, type SessionExport } from '../../features/export/index.ts';
import { type KeptJobs, loadKeptJobs } from '../../features/jobs/index.ts';
import { type Lessons, loadLessonsApi } from '../../features/lessons/index.ts';
import { loadMcpApi, type McpServers } from '../../features/mcp/index.ts';
import { type MemoryScope, type SavedMemory, savedMemory } from '../../features/memory/index.ts';
import { searchSessions } from '../../features/search/index.ts';
import { type Stats, type StatsOptions, statsOf } from '../../features/stats/index.ts';
import { loadWorktreeOperations, type Worktrees } from '../../features/worktrees/index.ts';
import type { SessionOptions } from '../../protocol/options.ts';
import type { ProviderInfo } from '../../providers/registry.ts';
import { quickQuestionsOf } from '../../store/quick-questions.ts';
import type { SessionInfo } from '../../store/session-info.ts';
import type { CairnServices, Finding, ModelListing, SessionSearch, SessionSearchOptions } from '../api/services.ts';
import type { Session } from '../api/session.ts';
import type { LiveProject } from '../project/project.ts';
import type { LiveSession } from '../session/session.ts';
import { leaveDraft, leftTitle } from './left-draft.ts';

/** The half of a Cairn that only leads to its features, and needs no more of it than a project and new sessions. */
export abstract class ProjectServices implements CairnServices {
  abstract readonly project: LiveProject;
  abstract start(options?: SessionOptions): LiveSession;
  abstract resume(idOrPrefix: string, options?: SessionOptions): LiveSession;

  async lessons(): Promise<Lessons> {
    return (await loadLessonsApi()).lessonsOf(this);
  }

  async mcp(): Promise<McpServers> {
    return (await loadMcpApi()).mcpServersOf(this.project);
  }

  async keptJobs(): Promise<KeptJobs> {
    return (await loadKeptJobs()).keptJobsIn(this.project.paths.jobs);
  }

  async worktrees(): Promise<Worktrees> {
    return (await loadWorktreeOperations()).worktreesApi(this.project);
  }

  async memory(scope: MemoryScope = 'project'): Promise<SavedMemory> {
    return savedMemory(this.project, scope);
  }

  async export(request: ExportRequest): Promise<SessionExport> {
    return (await loadExportApi()).exportOf(this.project, request);
  }

  async search(text: string, options: SessionSearchOptions = {}): Promise<SessionSearch> {
    const { all, limit, signal = new AbortController().signal } = options;
    const filter = { project: all ? undefined : this.project.id, limit };
    const { found, caveat } = await searchSessions(this.project, text, filter, signal);
    return { sessions: found.map(({ info }) => info), caveat };
  }

  async importSessions(signal?: AbortSignal): Promise<ImportedSession[]> {
    return (await loadSessionImport()).importSessions(this.project, signal);
  }

  async *doctor({ model, signal }: { model?: string; signal?: AbortSignal } = {}): AsyncIterable<Finding> {
    const { examine } = await import('./doctor.ts');
    yield* examine(this.project, (options) => this.start(options), model, signal ?? new AbortController().signal);
  }

  stats(options?: StatsOptions): Stats {
    return statsOf(this.project, options);
  }

  providers(): ProviderInfo[] {
    return this.project.providers.list();
  }

  async models(provider?: string): Promise<ModelListing> {
    const session = this.start({ attended: false });
    const inUse = session.choice.modelIfAny;
    await session.close();
    return (await import('./list-models.ts')).listModels(this.project.providers, inUse, provider);
  }

  async shownSettings(key?: string): Promise<unknown> {
    return (await import('./shown-settings.ts')).shownSettings(this.project, key);
  }

  preferredCommands(): Preference[] {
    return findPreferences(this.project.env);
  }

  lastQuickQuestion(): SessionInfo | undefined {
    return this.project.sessions.list({ project: quickQuestionsOf(this.project.id), limit: 1 })[0];
  }

  leaveDraft(session: Session): void {
    leaveDraft(this.project, session.stored.info.title);
  }

  takeUpDraft(): LiveSession | undefined {
    const title = leftTitle(this.project);
    if (title === undefined) return undefined;
    const session = this.start();
    session.stored.update({ title });
    return session;
  }
}
