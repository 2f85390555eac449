import { maskDeep } from '../../config/secrets.ts';
import { findRepository } from '../../platform/git/repository.ts';
import type { Environment } from '../../protocol/environment.ts';
import { shorten } from '../../protocol/wording.ts';
import { type HookEvent, type HookFormat, type HookPlace, type HookReply, ownFormat } from './format.ts';
import { type HookOptions, runHookProcess } from './hook-process.ts';
import type { Hook, Moment } from './settings.ts';

const DEFAULT_SECONDS = 30;
const CLAUDE_SECONDS = 600;
/** The user is waiting for Cairn to exit. */
const ENDING_SECONDS = 10;
const MAX_TEXT = 10_000;
/** JSON that was cut could hide a refusal. */
const MAX_JSON_BYTES = 1_000_000;

export interface HookSurroundings extends HookPlace {
  env: Environment;
  secrets: readonly string[];
  signal?: AbortSignal;
}

function optionsFor(hook: Hook, moment: Moment, around: HookSurroundings): Omit<HookOptions, 'input'> {
  const { cwd, env, signal } = around;
  const usual = moment === 'sessionEnd' ? ENDING_SECONDS : hook.format ? CLAUDE_SECONDS : DEFAULT_SECONDS;
  const seconds = hook.timeout ?? usual;
  if (!hook.format) return { cwd, env, seconds, signal, maxBytes: MAX_TEXT };
  const top = findRepository(cwd)?.root ?? cwd;
  return { cwd: top, env: { ...env, CLAUDE_PROJECT_DIR: top }, seconds, signal, maxBytes: MAX_JSON_BYTES };
}

/** Runs the hooks that match, in order, until one refuses. */
export async function runHooks(hooks: Hook[], event: HookEvent, around: HookSurroundings): Promise<HookReply[]> {
  const replies: HookReply[] = [];
  for (const hook of hooks) {
    const format: HookFormat = hook.format ? (await import('./claude-format.ts')).claudeFormat : ownFormat;
    for (const input of maskDeep(format.inputs(hook, event, around), around.secrets)) {
      const options = { ...optionsFor(hook, event.event, around), input: `${JSON.stringify(input)}\n` };
      const reply = format.reply(hook, await runHookProcess(hook.command, options), event.event, input);
      const cut = Object.entries(reply).map(([field, text]) => [field, text && shorten(text, 2 * MAX_TEXT)]);
      replies.push(Object.fromEntries(cut));
      if (reply.refusal || reply.stop) return replies;
    }
  }
  return replies;
}
