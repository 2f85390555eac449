import type { Agent } from '../agent/agent.ts';
import type { AgentParts } from '../agent/parts.ts';
import type { Profile } from '../agent/profiles/profiles.ts';
import type { UserPaths } from '../config/paths.ts';
import type { CoreSettings } from '../config/schema.ts';
import type { Environment } from '../protocol/environment.ts';
import type { CairnError } from '../protocol/errors.ts';
import type { AgentEvent, DoneEvent } from '../protocol/events.ts';
import type { Gate } from '../protocol/gate.ts';
import type { UserMessage } from '../protocol/messages.ts';
import type { Model } from '../protocol/model.ts';
import type { Mode } from '../protocol/modes.ts';
import type { SessionOptions } from '../protocol/options.ts';
import type { ToolInfo } from '../protocol/tool.ts';
import type { Workspace } from '../protocol/workspace.ts';
import type { Providers } from '../providers/registry.ts';
import type { Database } from '../store/database.ts';
import type { KeyValueStore } from '../store/key-value-store.ts';
import type { Sessions } from '../store/sessions.ts';
import type { StoredSession } from '../store/stored-session.ts';

/** A folder's settings and trust, and the user's store. Read `settings` and `providers` at each use: they reload. */
export interface ProjectContext<OwnSettings = unknown> {
  /** What its sessions and memory are filed under. */
  readonly id: string;
  /** The top of the work tree, or the folder. */
  readonly root: string;
  readonly cwd: string;
  /** Where a `.cairn` counts, the one that wins last. */
  readonly folders: readonly string[];
  readonly settings: CoreSettings & OwnSettings;
  /** Its files that are ignored until the user trusts them. */
  readonly untrusted: readonly string[];
  readonly providers: Providers;
  readonly env: Environment;
  readonly paths: UserPaths;
  readonly db: Database;
  /** Why the database could not be opened. Cairn then works from memory, and saves nothing. */
  readonly storeError?: CairnError;
  readonly sessions: Sessions;
  readonly keyValues: KeyValueStore;
  /** Answers in place of every model, as the demo's script does. */
  readonly standIn?: Model;
}

/** A session that works for another, in a temporary worktree that is a copy of that one's workspace. */
export interface Delegate {
  readonly id: string;
  readonly stored: StoredSession;
  readonly agent: Agent;
  /** Throws what its first request would run into. */
  checkReady(): Promise<void>;
  run(prompt: UserMessage): Promise<DoneEvent & { text: string; output?: unknown }>;
  close(): Promise<void>;
}

/** What one session's features are made from. The functions work once the session is built. */
export interface FeatureContext<OwnSettings = unknown> {
  project: ProjectContext<OwnSettings>;
  session: StoredSession;
  options: SessionOptions;
  workspace: Workspace;
  gate: Gate;
  /** Another folder, whose commands are confined as the session's own are. */
  workspaceAt(root: string): Promise<Workspace>;
  /** The session's rules, as they apply to another folder. */
  gateAt(root: string): Gate;
  /** It has this session's mode, model and rules unless the options say otherwise, and with `fork` its history too. */
  delegate(options: SessionOptions & { worktree: string }, fork: boolean): Delegate;
  /** What the session's own agent is made of. */
  parts(): AgentParts;
  toolInfo(name: string): ToolInfo;
  profile(): Profile;
  model(): Model;
  mode(): Mode;
  emit(event: AgentEvent): void;
  /** Tells the model something before its next request, in or between turns. */
  note(kind: string, text: string): void;
  /** Runs work that changes files between turns, with the session to itself. Rejects while a turn runs. */
  exclusively<Result>(name: string, work: (signal: AbortSignal) => Promise<Result>): Promise<Result>;
  /** Says that a badge has changed. */
  statusChanged(): void;
}
