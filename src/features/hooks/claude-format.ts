import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { isObject, type JsonObject, maybe, maybeText, parseJson } from '../../protocol/json.ts';
import type { Mode } from '../../protocol/modes.ts';
import { asClaudeCalls } from './claude-calls.ts';
import {
  failure,
  type HookEvent,
  type HookFormat,
  type HookPlace,
  type HookReply,
  objection,
  REFUSES,
  subjectOf,
  takesContext,
} from './format.ts';
import type { Moment } from './settings.ts';

export const CLAUDE_EVENTS: Record<Moment, string> = {
  beforeTool: 'PreToolUse',
  afterTool: 'PostToolUse',
  prompt: 'UserPromptSubmit',
  turnEnd: 'Stop',
  sessionStart: 'SessionStart',
  sessionEnd: 'SessionEnd',
  beforeCompact: 'PreCompact',
};
const CLAUDE_MODES: Record<Mode, string> = {
  plan: 'plan',
  manual: 'default',
  edits: 'acceptEdits',
  auto: 'bypassPermissions',
};
/** The shell's own, for a program that is missing or cannot be run. */
const CANNOT_RUN = [undefined, 126, 127];

const answer = z.object({
  continue: maybe(z.boolean()),
  stopReason: maybeText,
  systemMessage: maybeText,
  decision: maybeText,
  reason: maybeText,
  hookSpecificOutput: maybe(
    z.object({
      permissionDecision: maybeText,
      permissionDecisionReason: maybeText,
      additionalContext: maybeText,
      updatedInput: maybe(z.record(z.string(), z.unknown())),
    }),
  ),
});

/** Plain names must match whole, and anything else is a regular expression. Throws if it is not a valid one. */
export function matchesAsClaude(matcher: string | undefined, name: string): boolean {
  if (!matcher || matcher === '*') return true;
  return /^[\w|, -]+$/.test(matcher) ? matcher.split(/[|, ]+/).includes(name) : new RegExp(matcher).test(name);
}

function detailsOf(match: string | undefined, event: HookEvent, { locate }: HookPlace): JsonObject[] {
  if ('tool' in event) {
    if (event.event === 'afterTool' && !event.result.ok) return [];
    return asClaudeCalls(event.tool, event.args, locate).flatMap(({ names, input }) => {
      const tool_name = names.find((name) => matchesAsClaude(match, name));
      const result = 'result' in event && {
        success: true,
        filePath: input.file_path,
        stdout: event.result.text,
        stderr: '',
      };
      const details = { tool_name, tool_input: input, tool_use_id: event.callId, tool_response: result || undefined };
      return tool_name ? [details] : [];
    });
  }
  const subject = event.event === 'sessionEnd' ? 'other' : subjectOf(event);
  if (subject !== undefined && !matchesAsClaude(match, subject)) return [];
  switch (event.event) {
    case 'prompt':
      return [{ prompt: event.prompt }];
    case 'turnEnd':
      return event.reason === 'finished' ? [{ stop_hook_active: event.returns > 0 }] : [];
    case 'sessionStart':
      return [{ source: event.source }];
    case 'sessionEnd':
      return [{ reason: subject }];
    case 'beforeCompact':
      return [{ trigger: event.trigger, custom_instructions: event.focus }];
  }
}

function understand(said: z.infer<typeof answer>, moment: Moment, input: object): HookReply {
  const { permissionDecision, permissionDecisionReason, additionalContext, updatedInput } =
    said.hookSpecificOutput ?? {};
  const why = permissionDecisionReason ?? said.reason;
  const reply: HookReply = { context: additionalContext, warning: said.systemMessage };
  if (said.continue === false)
    return moment === 'turnEnd' ? reply : { ...reply, stop: objection(moment, said.stopReason ?? 'stop.') };
  if (permissionDecision === 'deny' || said.decision === 'block') return { ...reply, refusal: objection(moment, why) };
  if (moment !== 'beforeTool') return reply;
  const sent = 'tool_input' in input && isObject(input.tool_input) ? input.tool_input : {};
  // The call has passed the gate as it is, so another must come from the model.
  if (
    Object.entries(updatedInput ?? {}).some(
      ([key, value]) => sent[key] !== undefined && !isDeepStrictEqual(sent[key], value),
    )
  )
    return { ...reply, refusal: objection(moment, `make this call instead: ${JSON.stringify(updatedInput)}`) };
  return permissionDecision === 'ask' ? { ...reply, question: why || 'A hook asks for your approval.' } : reply;
}

export const claudeFormat: HookFormat = {
  inputs({ match }, event, place) {
    return detailsOf(match, event, place).map((details) => ({
      session_id: place.sessionId,
      // Cairn keeps no such file, and scripts open it without looking.
      transcript_path: '/dev/null',
      cwd: place.cwd,
      permission_mode: CLAUDE_MODES[place.mode],
      hook_event_name: CLAUDE_EVENTS[event.event],
      ...details,
    }));
  },
  reply(hook, outcome, moment, input) {
    const { exitCode, stdout, stderr } = outcome;
    const { data: said } = answer.safeParse(parseJson(stdout));
    if (exitCode === REFUSES)
      return {
        refusal: objection(moment, stderr || said?.hookSpecificOutput?.permissionDecisionReason || said?.reason),
      };
    if (moment === 'beforeTool' && CANNOT_RUN.includes(exitCode)) return { refusal: failure(moment, hook, outcome) };
    if (said) return understand(said, moment, input);
    // Many such hooks end with a grep, and exit 1 in silence when all is well.
    if (exitCode !== 0) return exitCode === 1 && !stderr ? {} : { warning: failure(moment, hook, outcome) };
    return takesContext(moment) ? { context: stdout } : {};
  },
};
