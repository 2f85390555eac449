import type { AgentParts, Brief } from '../../agent/parts.ts';
import { findProfile, loadProfiles, type Profile } from '../../agent/profiles/profiles.ts';
import { assembleBrief } from '../../agent/prompt/brief.ts';
import { trustedFolders } from '../../config/catalogue/sources.ts';
import type { Extension } from '../../protocol/extension.ts';
import { type Mode, narrowerMode } from '../../protocol/modes.ts';
import { Session } from '../../store/stored-session.ts';
import type { Scope } from '../context.ts';
import { runSubAgent } from './run.ts';
import subAgent from './sub-agent.md';
import { taskTool } from './tool.ts';

/** A child cannot start children, and has no user of its own to talk to. */
const PARENT_ONLY = ['task', 'ask_user', 'propose_plan', 'todo'];

async function childBrief(scope: Scope, profile: Profile, extensions: Extension[]): Promise<Brief> {
  const { context, history, files } = scope.options;
  const sources = {
    root: scope.workspace.root,
    env: scope.host.env,
    profile,
    options: { context, history, files },
    extensions,
  };
  const [{ sections, tools }, parent] = await Promise.all([assembleBrief(sources), scope.parts().brief()]);
  return {
    sections: [...sections, { name: 'sub-agent', key: '', render: () => subAgent }],
    tools: tools.filter(({ name }) => !PARENT_ONLY.includes(name) && parent.tools.some((tool) => tool.name === name)),
  };
}

/** The parent's gate, rules and workspace, so never more permission; a history and a brief of its own. */
function childParts(scope: Scope, profile: Profile): AgentParts {
  const parent = scope.parts();
  const { host, workspace } = scope;
  const extensions = parent.extensions.flatMap((extension) => extension.forSubAgent?.() ?? []);
  const model = profile.model && !host.standIn ? host.providers.model(profile.model) : parent.model();
  const { effort, temperature } = parent.sampling();
  return {
    ...parent,
    session: new Session(host.db, host.sessions.draft(host.project.id, workspace.root).info, 'ephemeral'),
    gate: {
      ...parent.gate,
      decide: (tool, touches, mode) => parent.gate.decide(tool, touches, narrowerMode(mode, profile.mode)),
    },
    extensions,
    mode: scope.mode(),
    model: () => model,
    sampling: () => ({ effort: profile.effort ?? effort, temperature: profile.temperature ?? temperature }),
    brief: () => childBrief(scope, profile, extensions),
    // Its questions are answered through the parent, which does the remembering.
    remember: () => {},
  };
}

export function openSubAgents(scope: Scope): Extension {
  const followers = new Set<(mode: Mode) => void>();
  const followMode = (listener: (mode: Mode) => void): (() => void) => {
    followers.add(listener);
    return () => followers.delete(listener);
  };
  return {
    tools() {
      const catalogue = loadProfiles(trustedFolders('agents', scope.host));
      return [
        taskTool({
          profiles: catalogue.items,
          run: (name, prompt, context) =>
            runSubAgent({ parts: childParts(scope, findProfile(catalogue, name)), name, prompt, context, followMode }),
        }),
      ];
    },
    onEvent(event) {
      if (event.type === 'mode') for (const follow of followers) follow(event.mode);
    },
  };
}
