import { openChecks } from '../features/checks/index.ts';
import type { Scope } from '../features/context.ts';
import { openMoved } from '../features/environment/moved.ts';
import { openHooks } from '../features/hooks/index.ts';
import { openInstructions } from '../features/instructions/index.ts';
import { openJobs } from '../features/jobs/index.ts';
import { openLesson } from '../features/lessons/index.ts';
import { openMcp } from '../features/mcp/index.ts';
import { openMemory } from '../features/memory/index.ts';
import { openRecall } from '../features/search/index.ts';
import { openShellHelp } from '../features/shell-help/index.ts';
import { openSkills } from '../features/skills/index.ts';
import { openSubAgents } from '../features/sub-agents/index.ts';
import { openUndo } from '../features/undo/index.ts';

/**
 * Each is an `Extension`, and their order is that of their prompt sections, tools and hooks. Undo is inside
 * those that listen for changed files, and outside the user's hooks, so that it covers what a formatter hook does.
 */
const FEATURES = {
  moved: openMoved,
  instructions: openInstructions,
  skills: openSkills,
  memory: openMemory,
  recall: openRecall,
  lesson: openLesson,
  checks: openChecks,
  shellHelp: openShellHelp,
  jobs: openJobs,
  subAgents: openSubAgents,
  mcp: openMcp,
  undo: openUndo,
  hooks: openHooks,
};

export type Features = { [Name in keyof typeof FEATURES]: ReturnType<(typeof FEATURES)[Name]> };

export function openFeatures(scope: Scope): Features {
  return Object.fromEntries(Object.entries(FEATURES).map(([name, open]) => [name, open(scope)])) as Features;
}
