import type { Catalogue } from '../../config/catalogue/catalogue.ts';
import type { ImportedSession, ImportItem, ImportOptions } from '../../features/arrival/index.ts';
import type { Preference } from '../../features/environment/index.ts';
import type { ExportRequest, SessionExport } from '../../features/export/index.ts';
import type { JobView, KeptJob, KeptJobs, SessionJobs } from '../../features/jobs/index.ts';
import type { LessonStartOptions, Lessons } from '../../features/lessons/index.ts';
import type { McpServers } from '../../features/mcp/index.ts';
import type { MemoryScope, SavedMemory } from '../../features/memory/index.ts';
import type { Review } from '../../features/review/index.ts';
import type { SkillInfo } from '../../features/skills/index.ts';
import type { Stats, StatsOptions, StatsRow } from '../../features/stats/index.ts';
import type { WorktreeInfo, Worktrees } from '../../features/worktrees/index.ts';
import type { FileDiff } from '../../protocol/display.ts';
import type { ToolSchema, UserMessage } from '../../protocol/messages.ts';
import type { ProviderInfo } from '../../providers/registry.ts';
import type { SessionInfo } from '../../store/session-info.ts';

export type { ExportFormat } from '../../features/export/index.ts';
export type {
  BatchWatcher,
  CommitFinding,
  CommitLessons,
  CommitOptions,
  Lesson,
  LessonAttempt,
  LessonResult,
  LessonRunOptions,
  LessonScore,
  MakingOptions,
  SessionLesson,
  Shard,
} from '../../features/lessons/index.ts';
export type { McpAddition, McpPreset, McpScope, McpServerInfo, McpTransport } from '../../features/mcp/index.ts';
export type { Fact, MemoryImport } from '../../features/memory/index.ts';
export type {
  ChangedFile,
  ChangeSet,
  HunkOrigin,
  PinnedRemark,
  Place,
  Remark,
  Review,
  ReviewFile,
  ReviewHunk,
  ReviewScope,
} from '../../features/review/index.ts';
export type {
  Catalogue,
  ExportRequest,
  ImportedSession,
  ImportItem,
  ImportOptions,
  JobView,
  KeptJob,
  KeptJobs,
  LessonStartOptions,
  Lessons,
  McpServers,
  MemoryScope,
  Preference,
  ProviderInfo,
  SavedMemory,
  SessionExport,
  SessionJobs,
  SkillInfo,
  Stats,
  StatsOptions,
  StatsRow,
};

export interface SessionSearchOptions {
  /** Looks in every project, and not only this one. */
  all?: boolean;
  limit?: number;
  signal?: AbortSignal;
}

export interface SessionSearch {
  /** Best first, each with a `snippet` where its text matched. */
  sessions: SessionInfo[];
  /** Why the search by meaning was missing or partial. */
  caveat?: string;
}

/** One line of `cairn doctor`. */
export interface Finding {
  name: string;
  /** A `note` is worth knowing, and is no fault. */
  status: 'ok' | 'note' | 'failed';
  detail: string;
}

export interface ModelListing {
  /** Each `id` is `provider/model`. */
  items: Array<{ id: string; aliases: string[]; current: boolean }>;
  /** Why the provider in use could not be asked for its own. */
  problem?: string;
}

/** What a request would hold, as plain text with the user's keys masked. */
export interface RequestPreview {
  system: string;
  tools: ToolSchema[];
  messages: Array<{ role: string; text: string }>;
}

export interface OfferedTool extends ToolSchema {
  /** Its MCP server's name, or `built-in`. */
  source: string;
}

/** What the subcommands do, in Cairn's own project. Code is loaded when it is first asked for. */
export interface CairnServices {
  lessons(): Promise<Lessons>;
  mcp(): Promise<McpServers>;
  /** The jobs that were started with `keep`. */
  keptJobs(): Promise<KeptJobs>;
  worktrees(): Promise<Worktrees>;
  /** The project's, unless the `global` one is asked for. */
  memory(scope?: MemoryScope): Promise<SavedMemory>;
  /** Throws for an unknown session or lesson, before anything is written. */
  export(request: ExportRequest): Promise<SessionExport>;
  /** Finds saved sessions by keyword, and by meaning too when `embeddings` is set. */
  search(text: string, options?: SessionSearchOptions): Promise<SessionSearch>;
  /** Copies the project's sessions from Claude Code and Codex. It can be repeated. */
  importSessions(signal?: AbortSignal): Promise<ImportedSession[]>;
  /** Checks the set-up from the ground up, ending with a real request to the model. */
  doctor(options?: { model?: string; signal?: AbortSignal }): AsyncIterable<Finding>;
  /** Tokens and cost by day and model. */
  stats(options?: StatsOptions): Stats;
  /** The presets and the user's own, each with where its key comes from. */
  providers(): ProviderInfo[];
  /** A named provider's models; otherwise those of the provider in use, with the known ones and every alias. */
  models(provider?: string): Promise<ModelListing>;
  /** The settings in force with their secrets masked: all of them, or the one at a dotted key. */
  shownSettings(key?: string): Promise<unknown>;
  /** The commands in PATH that the model is told to prefer, such as `rg`. */
  preferredCommands(): Preference[];
  /** The project's latest session that was started with `quick`. */
  lastQuickQuestion(): SessionInfo | undefined;
}

export type { WorktreeInfo, Worktrees };

/** What a session has to work with. None of it sends a request. */
export interface SessionServices {
  readonly jobs: SessionJobs;
  /** What one of a race's attempts has changed so far. */
  attemptDiff(sessionId: string): Promise<FileDiff[]>;
  /** The next request, with `message` at its end. It starts the MCP servers, to list their tools. */
  preview(message?: UserMessage): Promise<RequestPreview>;
  /** What the model is offered now. It starts the MCP servers too. */
  tools(): Promise<OfferedTool[]>;
  /** Its `problems` include the command files that cannot be loaded. */
  skills(): Catalogue<SkillInfo>;
  /** Its changes hunk by hunk, to take back and comment on, as `/diff` does. */
  review(): Promise<Review>;
  /** What other agents have here, and what Cairn makes of each. */
  importable(): Promise<ImportItem[]>;
  /** Copies their instructions, rules, hooks and MCP servers. The settings apply from the next start, given trust. */
  importFiles(options?: ImportOptions): Promise<ImportItem[]>;
  /** Names what they have here that Cairn does not apply, unless that has been named before. */
  importNotice(): Promise<string | undefined>;
  /** Binds a lesson and prepares the workspace. Resolves to the task to send, if it has one and was not bound before. */
  startLesson(id: string, options?: LessonStartOptions): Promise<string | undefined>;
}
