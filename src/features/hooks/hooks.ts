import { maskDeep } from '../../config/secrets.ts';
import { matchesWildcard } from '../../permissions/rules.ts';
import type { Environment } from '../../protocol/environment.ts';
import { messageOf, RefusedError } from '../../protocol/errors.ts';
import type { DoneReason } from '../../protocol/events.ts';
import type { Extension, Verdict } from '../../protocol/extension.ts';
import type { ToolResult } from '../../protocol/tool.ts';
import { type ActiveCall, aroundEachPart, type Turn } from '../../protocol/turn.ts';
import { type HookOutcome, runHookProcess } from './hook-process.ts';
import type { HooksSettings } from './settings.ts';

const DEFAULT_SECONDS = 30;
const REFUSES = 2;
/** How often in one turn `turnEnd` hooks can send the model back to work. */
const MAX_RETURNS = 3;

type HookSettings = NonNullable<HooksSettings['hooks']>;
type HookName = keyof HookSettings;

export interface HookParts {
  settings(): HookSettings | undefined;
  secrets(): readonly string[];
  sessionId: string;
  root: string;
  env: Environment;
}

/** `edit|write`, `mcp__*`: names, in any case, joined by `|` or commas. */
function matches(match: string | undefined, tool: string): boolean {
  const patterns = match
    ?.toLowerCase()
    .replaceAll('.*', '*')
    .match(/[\w*.-]+/g) ?? ['*'];
  return patterns.some((pattern) => matchesWildcard(pattern, tool.toLowerCase()));
}

function complaint(moment: HookName, command: string, { exitCode, ending, stderr }: HookOutcome): string {
  if (exitCode === REFUSES) return `The user's ${moment} hook says: ${stderr || 'no.'}`;
  return `The ${moment} hook \`${command}\` ${ending}${stderr ? `: ${stderr}` : '.'}`;
}

/** The user's own commands, run at four moments of a turn. */
export class Hooks implements Extension {
  readonly #parts: HookParts;
  #returns = 0;

  constructor(parts: HookParts) {
    this.#parts = parts;
  }

  async onPrompt(prompt: string, turn: Turn): Promise<void> {
    const { refusal, printed } = await this.#fire('prompt', { prompt }, turn, turn.signal);
    if (refusal) throw new RefusedError(`The prompt was not sent. ${refusal}`);
    if (printed) turn.note('hook', printed);
  }

  beforeTurn(): void {
    this.#returns = 0;
  }

  aroundCall(call: ActiveCall, run: () => Promise<ToolResult>, turn: Turn): Promise<ToolResult> {
    return aroundEachPart(call, run, (part, inner) => this.#around(part, inner, turn));
  }

  async #around(call: ActiveCall, run: () => Promise<ToolResult>, turn: Turn): Promise<ToolResult> {
    const event = { tool: call.name, callId: call.id, args: call.args };
    const before = await this.#fire('beforeTool', event, turn, turn.signal);
    if (before.refusal) throw new RefusedError(before.refusal);
    const objection = async ({ ok = true, text }: ToolResult): Promise<string | undefined> => {
      const { refusal } = await this.#fire('afterTool', { ...event, result: { ok, text } }, turn, turn.signal);
      if (refusal) turn.record({ type: 'notice', level: 'warning', text: refusal });
      return refusal;
    };
    const result = await run().catch(async (error: unknown) => {
      const refusal =
        error instanceof RefusedError ? undefined : await objection({ ok: false, text: messageOf(error) });
      if (refusal) turn.note('hook', refusal);
      throw error;
    });
    const refusal = await objection(result);
    return refusal ? { ...result, ok: false, text: `${result.text}\n\nThe call did run. ${refusal}` } : result;
  }

  async beforeFinish(turn: Turn): Promise<Verdict> {
    const { refusal } = await this.#fire('turnEnd', { reason: 'finished', returns: this.#returns }, turn, turn.signal);
    if (!refusal) return 'finish';
    turn.record({ type: 'notice', level: 'warning', text: refusal });
    turn.note('hook', refusal);
    this.#returns += 1;
    return this.#returns <= MAX_RETURNS ? 'continue' : 'failed';
  }

  async afterTurn(reason: DoneReason, turn: Turn): Promise<void> {
    if (reason === 'finished') return;
    const { refusal } = await this.#fire('turnEnd', { reason, returns: this.#returns }, turn);
    if (refusal) turn.note('hook', refusal);
  }

  forSubAgent(): Extension {
    return { aroundCall: (call, run, turn) => this.aroundCall(call, run, turn) };
  }

  /** Runs the hooks of a moment in order, until one refuses. */
  async #fire(
    moment: HookName,
    details: { tool?: string; [field: string]: unknown },
    turn: Turn,
    signal?: AbortSignal,
  ): Promise<{ refusal?: string; printed?: string }> {
    const { settings, secrets, sessionId, root: cwd, env } = this.#parts;
    const printed: string[] = [];
    for (const { command, match, timeout: seconds = DEFAULT_SECONDS } of settings()?.[moment] ?? []) {
      if (details.tool !== undefined && !matches(match, details.tool)) continue;
      const event = maskDeep({ event: moment, sessionId, cwd, mode: turn.mode(), ...details }, secrets());
      const outcome = await runHookProcess(command, { cwd, env, input: `${JSON.stringify(event)}\n`, seconds, signal });
      const text = complaint(moment, command, outcome);
      if (outcome.exitCode === 0) printed.push(outcome.stdout);
      // A guard that is broken must not let a call through.
      else if (outcome.exitCode === REFUSES || moment === 'beforeTool') return { refusal: text };
      else if (!signal?.aborted) turn.record({ type: 'notice', level: 'warning', text });
    }
    return { printed: printed.join('\n').trim() };
  }
}
