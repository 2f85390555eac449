import { randomBytes } from 'node:crypto';
import type { AgentParts } from '../../agent/parts.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { ToolResult } from '../../protocol/tool.ts';
import type { Turn } from '../../protocol/turn.ts';
import type { FeatureContext } from '../context.ts';
import { findWorktree, loadWorktreeOperations, type WorktreeFeature } from '../worktrees/index.ts';
import { runSubAgent, type SubAgentJob } from './run.ts';
import subAgent from './sub-agent.md';

interface Parent {
  context: FeatureContext;
  worktrees: WorktreeFeature;
  turn: Turn;
}

/** Applies are planned against the files as they are, so those of sub-agents that end together must take turns. */
const lastApply = new WeakMap<Turn, Promise<unknown>>();

/** A sub-agent in a copy of its own. What it has changed is applied if it finishes, and is otherwise kept for the user. */
export async function runInWorktree(
  job: Omit<SubAgentJob, 'child'>,
  parts: AgentParts,
  { context, worktrees, turn }: Parent,
): Promise<ToolResult> {
  const name = `task-${randomBytes(3).toString('hex')}`;
  const { tools, alsoAccepted = [] } = await parts.brief();
  const { provider, id } = parts.model();
  const session = context.delegate(
    {
      ...parts.sampling(),
      ...{ worktree: name, agent: job.name, model: `${provider}/${id}`, save: false, appendSystem: subAgent },
      ...{ system: undefined, until: undefined, outputSchema: undefined, maxTimeMs: undefined },
      tools: [...tools, ...alsoAccepted].map((tool) => tool.name),
    },
    false,
  );
  const worktree = findWorktree(context.project, name);
  const leave = worktree?.enter(context.session.id);
  const { removeWorktree, tidyWorktrees } = await loadWorktreeOperations();
  try {
    const report = await runSubAgent({ ...job, child: session.agent }).finally(() => session.close());
    const kept = `Any changes that it made are kept: the user can bring them with "cairn -w ${name} --yes -p /apply".`;
    if (!report.ok || !worktree) return { ...report, text: `${report.text}\n\n[Nothing was applied. ${kept}]` };
    const apply = (): ReturnType<WorktreeFeature['apply']> =>
      worktrees.apply(worktree, { turn, what: 'the sub-agent’s copy', mode: turn.mode() });
    const applying = (lastApply.get(turn) ?? Promise.resolve()).then(apply, apply);
    lastApply.set(turn, applying);
    try {
      const { files, summary } = await applying;
      await removeWorktree(worktree, context.project, false);
      return { ...report, text: `${report.text}\n\n[${summary}]`, display: { kind: 'diff', files } };
    } catch (error) {
      return { ...report, ok: false, text: `${report.text}\n\n[Not applied. ${messageOf(error)} ${kept}]` };
    }
  } finally {
    leave?.();
    await tidyWorktrees(context.project);
  }
}
