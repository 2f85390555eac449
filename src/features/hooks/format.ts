import { matchesWildcard } from '../../permissions/rules.ts';
import type { DoneReason } from '../../protocol/events.ts';
import type { Mode } from '../../protocol/modes.ts';
import type { HookOutcome } from './hook-process.ts';
import type { Hook, Moment } from './settings.ts';

export const REFUSES = 2;

interface ToolEvent {
  tool: string;
  callId: string;
  args: unknown;
}

export type HookEvent =
  | { event: 'prompt'; prompt: string }
  | ({ event: 'beforeTool' } & ToolEvent)
  | ({ event: 'afterTool'; result: { ok: boolean; text: string } } & ToolEvent)
  | { event: 'turnEnd'; reason: DoneReason; returns: number }
  | { event: 'sessionStart'; source: 'startup' | 'resume' | 'compact' }
  | { event: 'sessionEnd' }
  | { event: 'beforeCompact'; trigger: 'manual' | 'auto'; focus: string };

export interface HookPlace {
  sessionId: string;
  cwd: string;
  mode: Mode;
  /** The absolute form of a call's path. */
  locate(path: string): string;
}

/** What a hook's run comes to. */
export interface HookReply {
  refusal?: string;
  /** The user must agree to the call, for this reason. */
  question?: string;
  /** Ends the turn, for this reason. */
  stop?: string;
  /** For the model. */
  context?: string;
  /** For the user. */
  warning?: string;
}

/** How a hook is spoken to, and understood. */
export interface HookFormat {
  /** What it reads on stdin, for each time that it is to run. */
  inputs(hook: Hook, event: HookEvent, place: HookPlace): object[];
  reply(hook: Hook, outcome: HookOutcome, moment: Moment, input: object): HookReply;
}

/** What a hook's `match` is compared with, at the moments that have such a thing. */
export function subjectOf(event: HookEvent): string | undefined {
  if ('tool' in event) return event.tool;
  return 'source' in event ? event.source : 'trigger' in event ? event.trigger : undefined;
}

export function objection(moment: Moment, why: string | undefined): string {
  return `The user's ${moment} hook says: ${why || 'no.'}`;
}

export function failure(moment: Moment, { command }: Hook, { ending, stderr }: HookOutcome): string {
  return `The ${moment} hook \`${command}\` ${ending}${stderr ? `: ${stderr}` : '.'}`;
}

export function takesContext(moment: Moment): boolean {
  return moment === 'prompt' || moment === 'sessionStart';
}

/** `edit|write`, `mcp__*`: names, in any case, joined by `|` or commas. */
function matches(match: string | undefined, name: string): boolean {
  const patterns = match
    ?.toLowerCase()
    .replaceAll('.*', '*')
    .match(/[\w*.-]+/g) ?? ['*'];
  return patterns.some((pattern) => matchesWildcard(pattern, name.toLowerCase()));
}

export const ownFormat: HookFormat = {
  inputs({ match }, happened, { sessionId, cwd, mode }) {
    const [subject, { event, ...details }] = [subjectOf(happened), happened];
    return subject === undefined || matches(match, subject) ? [{ event, sessionId, cwd, mode, ...details }] : [];
  },
  reply(hook, outcome, moment) {
    if (outcome.exitCode === 0) return takesContext(moment) ? { context: outcome.stdout } : {};
    if (outcome.exitCode === REFUSES) return { refusal: objection(moment, outcome.stderr) };
    // A guard that is broken must not let a call through.
    return { [moment === 'beforeTool' ? 'refusal' : 'warning']: failure(moment, hook, outcome) };
  },
};
