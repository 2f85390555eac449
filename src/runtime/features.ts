import { openBudget } from '../features/budget/index.ts';
import { openChecks } from '../features/checks/index.ts';
import type { FeatureContext } from '../features/context.ts';
import { type Copies, openCopies } from '../features/copies/index.ts';
import { openEditFeedback } from '../features/edit-feedback/index.ts';
import { openEnvironment } from '../features/environment/index.ts';
import { openExport } from '../features/export/index.ts';
import { openHooks } from '../features/hooks/index.ts';
import { openInstructions } from '../features/instructions/index.ts';
import { type JobsFeature, openJobs } from '../features/jobs/index.ts';
import { type LessonsFeature, openLessons } from '../features/lessons/index.ts';
import { type McpFeature, openMcp, type ProjectServers } from '../features/mcp/index.ts';
import { openMemory } from '../features/memory/index.ts';
import { openTaskReminder } from '../features/open-tasks/index.ts';
import { openOutputSchema } from '../features/output-schema/index.ts';
import { openRace, type RaceFeature } from '../features/race/index.ts';
import { openReview, type ReviewFeature } from '../features/review/index.ts';
import { openSearch } from '../features/search/index.ts';
import { openShellHelp } from '../features/shell-help/index.ts';
import { openSkills, type SkillsFeature } from '../features/skills/index.ts';
import { openStats } from '../features/stats/index.ts';
import { openSubAgents } from '../features/sub-agents/index.ts';
import { openUndo, type Undo } from '../features/undo/index.ts';
import { openUntil } from '../features/until/index.ts';
import { openWorktree, type Placement, type WorktreeFeature } from '../features/worktrees/index.ts';
import type { Extension } from '../protocol/extension.ts';
import { BUILTIN_TOOLS } from '../tools/builtin.ts';
import { webSearchTools } from '../tools/web/search.ts';
import type { Settings } from './settings.ts';

export interface Features {
  /** Their order is that of their prompt sections, tools and hooks. */
  all: Extension[];
  /** Those that the runtime itself has business with. */
  skills: SkillsFeature;
  lessons: LessonsFeature;
  mcp: McpFeature;
  undo: Undo;
  jobs: JobsFeature;
  copies: Copies;
  worktree: WorktreeFeature;
  race: RaceFeature;
  review: ReviewFeature;
}

export function openFeatures(
  context: FeatureContext<Settings>,
  servers: ProjectServers,
  placement?: Placement,
): Features {
  const core: Extension = {
    tools: [...BUILTIN_TOOLS, ...webSearchTools(context.project.env)],
    forSubAgent: () => core,
  };
  const skills = openSkills(context);
  const mcp = openMcp(context, servers);
  const undo = openUndo(context);
  const jobs = openJobs(context);
  const copies = openCopies(context);
  const lessons = openLessons(context, copies);
  const review = openReview(context, undo.parts);
  const worktree = openWorktree(context, placement);
  const race = openRace(context, worktree, copies);
  const until = openUntil(context);
  const all = [
    core,
    openEnvironment(context),
    // Outside all that touch files, since a call may have to wait for them.
    worktree,
    openInstructions(context),
    skills,
    openMemory(context),
    openSearch(context),
    lessons,
    openExport(context),
    openStats(context),
    openBudget(context),
    // These may send the model back before the checks can end the turn.
    openTaskReminder(),
    openOutputSchema(context),
    until,
    openChecks(context, undo.parts, copies),
    until.afterChecks,
    copies,
    race,
    review,
    openShellHelp(context),
    jobs,
    openSubAgents(context, worktree),
    mcp,
    // Outside hooks, so that it sees a file as a formatter has left it.
    openEditFeedback(context),
    // Inside those that listen for changed files. Outside hooks and users' extensions, so that it covers what they do.
    undo,
    openHooks(context),
  ];
  return { all, skills, lessons, mcp, undo, jobs, copies, worktree, race, review };
}
