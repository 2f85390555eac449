import type { Extension, PromptSection } from '../protocol/extension.ts';
import type { Gate } from '../protocol/gate.ts';
import type { Model, ModelRequest } from '../protocol/model.ts';
import type { Mode } from '../protocol/modes.ts';
import type { OutputStore } from '../protocol/output.ts';
import type { Tool } from '../protocol/tool.ts';
import type { Workspace } from '../protocol/workspace.ts';
import type { StoredSession } from '../store/stored-session.ts';

/** What the model is told and offered. */
export interface Brief {
  sections: Array<PromptSection & { key: string }>;
  tools: Tool[];
  /** Not offered, since another tool does their job, but run if the model calls them. */
  alsoAccepted?: Tool[];
}

/** All that an agent is made of. Whatever can change during a session is a function. */
export interface AgentParts {
  session: StoredSession;
  workspace: Workspace;
  gate: Gate;
  savedOutput: OutputStore;
  extensions: readonly Extension[];
  mode: Mode;
  maxSteps: number;
  /** False when there is nobody to ask: every question is then answered no. */
  attended(): boolean;
  /** Awaited before each turn, for extensions that are still loading. */
  ready?(): Promise<void>;
  model(): Model;
  /** Takes over for the rest of a turn when the model's retries or quota run out. */
  fallbackModel?(): Model | undefined;
  sampling(): Pick<ModelRequest, 'effort' | 'temperature'>;
  /** Asked at the start of each turn. */
  brief(): Promise<Brief>;
  remember(rules: string[], scope: 'session' | 'project'): void;
  /** The keys to keep out of results. */
  secrets(): readonly string[];
}
