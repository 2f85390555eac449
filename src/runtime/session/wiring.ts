import type { Agent } from '../../agent/agent.ts';
import type { AgentParts, Brief } from '../../agent/parts.ts';
import type { FeatureContext } from '../../features/context.ts';
import type { Gate } from '../../protocol/gate.ts';
import type { SessionOptions } from '../../protocol/options.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import type { SavedOutput } from '../../store/output/saved-output.ts';
import type { StoredSession } from '../../store/stored-session.ts';
import type { LiveProject } from '../project/project.ts';
import type { Settings } from '../settings.ts';
import { type Confinement, openConfinement } from './confinement.ts';
import type { SessionExtensions } from './extensions.ts';
import type { ModelChoice } from './model-choice.ts';
import type { SessionRules } from './rules.ts';
import type { StatusFeed } from './status.ts';

const DEFAULT_MAX_STEPS = 200;

/** A session while it is being built: its features come before its extensions, and those before its agent. */
interface SessionParts {
  readonly project: LiveProject;
  readonly stored: StoredSession;
  readonly options: SessionOptions;
  readonly workspace: Workspace;
  readonly gate: Gate;
  readonly rules: SessionRules;
  readonly choice: ModelChoice;
  readonly savedOutput: SavedOutput;
  readonly statusFeed: StatusFeed;
  readonly extensions: SessionExtensions;
  readonly agent: Agent;
  readonly planning: boolean;
  readonly attended: boolean;
  brief(): Promise<Brief>;
}

/** What a session gives its features. */
export function featureContext(
  session: SessionParts,
  delegate: FeatureContext<Settings>['delegate'],
): FeatureContext<Settings> {
  const { project, options, workspace, gate, rules, choice } = session;
  const confinedTo = (root: string): Confinement =>
    openConfinement(project, { ...options, root, addDirs: undefined }, rules);
  return {
    ...{ project, options, workspace, gate, delegate },
    session: session.stored,
    workspaceAt: async (root) => {
      const confinement = confinedTo(root);
      await confinement.ready();
      return confinement.workspace;
    },
    gateAt: (root) => confinedTo(root).gate,
    parts: () => session.agent.parts,
    toolInfo: (name) => session.extensions.toolInfo(name),
    profile: () => choice.profile,
    model: () => choice.model,
    mode: () => session.agent.mode,
    emit: (event) => session.agent.emit(event),
    note: (kind, text) => session.agent.note(kind, text),
    exclusively: (name, work) => session.agent.operate({ name, activity: 'executing' }, ({ signal }) => work(signal)),
    statusChanged: () => session.statusFeed.publish(),
  };
}

/** What a session gives its agent. */
export function agentParts(session: SessionParts): AgentParts {
  const { project, options, workspace, gate, savedOutput, choice, extensions } = session;
  // Resuming never widens permissions, so plan is the only mode that a session keeps.
  const resumedMode = session.planning ? 'plan' : undefined;
  return {
    ...{ workspace, gate, savedOutput },
    session: session.stored,
    extensions: extensions.list,
    mode: options.mode ?? resumedMode ?? project.settings.mode ?? 'manual',
    maxSteps: options.maxSteps ?? project.settings.maxSteps ?? DEFAULT_MAX_STEPS,
    attended: () => session.attended,
    ready: () => extensions.ready(),
    model: () => choice.model,
    fallbackModel: () => choice.fallback,
    sampling: () => ({ effort: choice.effort, temperature: options.temperature ?? choice.profile.temperature }),
    brief: () => session.brief(),
    remember: (rules, scope) => session.rules.remember(rules, scope),
    secrets: () => project.providers.secrets(),
  };
}
