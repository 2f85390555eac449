import { Agent } from '../../agent/agent.ts';
import type { AgentParts, Brief } from '../../agent/parts.ts';
import { findProfile, loadProfiles, type Profile } from '../../agent/profiles/profiles.ts';
import { assembleBrief } from '../../agent/prompt/brief.ts';
import type { Extension } from '../../protocol/extension.ts';
import { type Mode, narrowerMode } from '../../protocol/modes.ts';
import type { Tool, ToolContext } from '../../protocol/tool.ts';
import type { Turn } from '../../protocol/turn.ts';
import { StoredSession } from '../../store/stored-session.ts';
import type { FeatureContext } from '../context.ts';
import type { WorktreeFeature } from '../worktrees/index.ts';
import { runSubAgent } from './run.ts';
import subAgent from './sub-agent.md';
import { taskTool } from './tool.ts';

async function childBrief(
  context: FeatureContext,
  profile: Profile,
  extensions: Extension[],
  model: string,
): Promise<Brief> {
  const { context: local, history, files } = context.options;
  const sources = { profile, options: { context: local, history, files }, extensions, model };
  const [{ sections, tools, alsoAccepted }, parent] = await Promise.all([
    assembleBrief(sources),
    context.parts().brief(),
  ]);
  const parents = new Set([...parent.tools, ...(parent.alsoAccepted ?? [])].map(({ name }) => name));
  const inherited = ({ name, audience }: Tool): boolean => audience !== 'main' && parents.has(name);
  return {
    sections: [...sections, { name: 'sub-agent', key: '', render: () => subAgent }],
    tools: tools.filter(inherited),
    alsoAccepted: alsoAccepted?.filter(inherited),
  };
}

/** The parent's gate, rules and workspace, so never more permission; a history and a brief of its own. */
function childParts(context: FeatureContext, profile: Profile): AgentParts {
  const parent = context.parts();
  const { project, workspace } = context;
  const extensions = parent.extensions.flatMap((extension) => extension.forSubAgent?.() ?? []);
  const model = profile.model && !project.standIn ? project.providers.model(profile.model) : parent.model();
  const { effort, temperature } = parent.sampling();
  return {
    ...parent,
    session: new StoredSession(project.db, project.sessions.draft(project.id, workspace.root).info, 'ephemeral'),
    gate: {
      ...parent.gate,
      decide: (tool, touches, mode) => parent.gate.decide(tool, touches, narrowerMode(mode, profile.mode)),
    },
    extensions,
    mode: context.mode(),
    model: () => model,
    sampling: () => ({ effort: profile.effort ?? effort, temperature: profile.temperature ?? temperature }),
    brief: () => childBrief(context, profile, extensions, model.id),
    // Its questions are answered through the parent, which does the remembering.
    remember: () => {},
  };
}

/** It works in the parent's own workspace. */
function childAgent(parts: AgentParts, call: ToolContext): Agent {
  const child = new Agent(parts);
  child.subscribe((event) => {
    for (const extension of parts.extensions) extension.onEvent?.(event);
    if (event.type === 'files_changed') call.emit(event);
  });
  return child;
}

export function openSubAgents(context: FeatureContext, worktrees: WorktreeFeature): Extension {
  let turn: Turn | undefined;
  const followers = new Set<(mode: Mode) => void>();
  const followMode = (listener: (mode: Mode) => void): (() => void) => {
    followers.add(listener);
    return () => followers.delete(listener);
  };
  return {
    tools() {
      const catalogue = loadProfiles(context.project);
      return [
        taskTool({
          profiles: catalogue.items,
          kindOf: (name) => context.toolInfo(name).kind,
          async run({ agent: name, prompt, worktree }, call) {
            const parts = childParts(context, findProfile(catalogue, name));
            const job = { name, prompt, context: call, followMode };
            if (!worktree || !turn || context.mode() === 'plan')
              return runSubAgent({ ...job, child: childAgent(parts, call) });
            return (await import('./in-worktree.ts')).runInWorktree(job, parts, { context, worktrees, turn });
          },
        }),
      ];
    },
    beforeTurn(running) {
      turn = running;
    },
    onEvent(event) {
      if (event.type === 'mode') for (const follow of followers) follow(event.mode);
    },
  };
}
