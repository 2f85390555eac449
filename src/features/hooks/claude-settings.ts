import * as z from 'zod';
import { isObject } from '../../protocol/json.ts';
import { CLAUDE_TOOLS } from './claude-calls.ts';
import { CLAUDE_EVENTS, matchesAsClaude } from './claude-format.ts';
import type { Hook, Moment } from './settings.ts';

/** One of Claude Code's hooks, as a setting of Cairn's, or with why it cannot be one. */
export type TranslatedHook = { label: string } & ({ moment: Moment; hook: Hook } | { problem: string });

/** What a matcher can meet here, at each moment that has one. */
const SUBJECTS: Partial<Record<Moment, string[]>> = {
  beforeTool: CLAUDE_TOOLS,
  afterTool: CLAUDE_TOOLS,
  sessionStart: ['startup', 'resume', 'compact'],
  sessionEnd: ['other'],
  beforeCompact: ['manual', 'auto'],
};

const groups = z.array(z.object({ matcher: z.string().nullish(), hooks: z.array(z.unknown()) }));
const handler = z.strictObject({
  type: z.literal('command').optional(),
  command: z.string().min(1),
  timeout: z.coerce.number().positive().nullish(),
  async: z.literal(false).optional(),
  shell: z.literal('bash').optional(),
  statusMessage: z.unknown().optional(),
  description: z.unknown().optional(),
});

function isMoment(name: string): name is Moment {
  return Object.hasOwn(CLAUDE_EVENTS, name);
}

function matcherProblem(matcher: string | undefined, moment: Moment): string | undefined {
  try {
    const met = SUBJECTS[moment]?.some((name) => matchesAsClaude(matcher, name)) ?? true;
    return met || matcher?.includes('mcp_') ? undefined : `Nothing in Cairn matches ${matcher}.`;
  } catch {
    return 'Its matcher is not a regular expression.';
  }
}

function translate(event: string, matcher: string | undefined, written: unknown): TranslatedHook {
  const { command, prompt, url, type = 'command' } = isObject(written) ? written : {};
  const label = `${event}${matcher ? ` (${matcher})` : ''}: ${command ?? prompt ?? url ?? '?'}`;
  const moment = Object.keys(CLAUDE_EVENTS)
    .filter(isMoment)
    .find((name) => CLAUDE_EVENTS[name] === event);
  if (!moment) return { label, problem: 'Cairn has no such moment.' };
  if (type !== 'command') return { label, problem: 'Cairn runs only hooks that are commands.' };
  const { data, error } = handler.safeParse(written);
  if (!data) {
    const keys = error.issues.flatMap((issue) => (issue.code === 'unrecognized_keys' ? issue.keys : issue.path));
    return { label, problem: `Cairn cannot apply its "${keys.join('", "')}".` };
  }
  const problem = matcherProblem(matcher, moment);
  if (problem) return { label, problem };
  return {
    label,
    moment,
    hook: { format: 'claude', match: matcher, command: data.command, timeout: data.timeout ?? undefined },
  };
}

/** The `hooks` of a settings file of Claude Code's. */
export function translateClaudeHooks(written: unknown): TranslatedHook[] {
  const shape = 'Write it as a list of { "matcher", "hooks" } under the name of its event.';
  if (!isObject(written)) return written == null ? [] : [{ label: 'hooks', problem: shape }];
  return Object.entries(written).flatMap(
    ([event, list]) =>
      groups
        .safeParse(list)
        .data?.flatMap(({ matcher, hooks }) => hooks.map((hook) => translate(event, matcher || undefined, hook))) ?? [
        { label: event, problem: shape },
      ],
  );
}
