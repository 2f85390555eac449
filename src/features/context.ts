import type { AgentParts } from '../agent/parts.ts';
import type { Profile } from '../agent/profiles/profiles.ts';
import type { AgentEvent } from '../protocol/events.ts';
import type { Gate } from '../protocol/gate.ts';
import type { Model } from '../protocol/model.ts';
import type { Mode } from '../protocol/modes.ts';
import type { Workspace } from '../protocol/workspace.ts';
import type { RunOptions } from '../runtime/options.ts';
import type { Host } from '../runtime/project.ts';
import type { Session } from '../store/stored-session.ts';

/** What one conversation's features are made from. The functions work once the conversation is built. */
export interface Scope {
  host: Host;
  session: Session;
  options: RunOptions;
  workspace: Workspace;
  gate: Gate;
  /** What the conversation's own agent is made of. */
  parts(): AgentParts;
  profile(): Profile;
  model(): Model;
  mode(): Mode;
  emit(event: AgentEvent): void;
  /** Tells the model something before its next request, in or between turns. */
  note(kind: string, text: string): void;
}
