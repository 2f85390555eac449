import { maskDeep } from '../../../src/config/secrets.ts';
import { parseCommandLine } from '../../../src/protocol/command.ts';
import { messageOf, UsageError } from '../../../src/protocol/errors.ts';
import type { Input } from '../../../src/protocol/inputs.ts';
import { MAX_NESTING, nestsTooDeep } from '../../../src/protocol/json.ts';
import type { Message } from '../../../src/protocol/messages.ts';
import type { LiveCairn } from '../../../src/runtime/cairn.ts';
import type { Flags } from '../flags.ts';
import { openSession, startWarnings, withCairn } from '../open.ts';
import { warn } from '../output.ts';
import { stopOnSignal } from '../signals.ts';
import { readStdin } from '../stdin.ts';
import { reportEnd, reportEvent, runTurn } from './turn.ts';

const MAX_TRACE_MESSAGES = 10_000;

interface Job {
  /** From the command line. Only here does `@path` attach a file or `/name` run a command. */
  typed: string;
  piped: string;
  earlier: Message[];
}

async function readTrace(text: string): Promise<{ system?: string; messages: Message[] }> {
  const { fromTrace } = await import('../../../src/providers/trace.ts');
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new UsageError('--from-trace needs a JSON array of messages on stdin, such as --trace prints.');
  }
  if (nestsTooDeep(json) || (Array.isArray(json) && json.length > MAX_TRACE_MESSAGES))
    throw new UsageError(
      `A trace holds at most ${MAX_TRACE_MESSAGES} messages, nested ${MAX_NESTING} levels deep. Shorten it.`,
    );
  return fromTrace(json);
}

async function perform(cairn: LiveCairn, { typed, piped, earlier }: Job, flags: Flags): Promise<number> {
  const session = openSession(cairn, flags);
  const signal = stopOnSignal();
  // Under --show-context, --json is one object and no stream of events.
  const reporting = flags.showContext ? { ...flags, json: false } : flags;
  session.subscribe((event) => reportEvent(event, reporting));
  for (const text of flags.json ? startWarnings(cairn) : []) {
    if (reporting.json) reportEvent({ type: 'notice', level: 'warning', text }, flags);
    warn(text);
  }
  const given = [typed, piped].filter(Boolean).join('\n\n');
  if (flags.showContext || flags.showPrefs) {
    const task = flags.lesson && (await import('../lessons/flag.ts')).bindLessonOnly(cairn, session, flags.lesson);
    for (const message of earlier) session.agent.history.append(message);
    await (await import('./show-context.ts')).showContext(session, given || task || '', flags, typed);
    return 0;
  }
  const task =
    flags.lesson && (await (await import('../lessons/flag.ts')).applyLessonFlag(cairn, session, flags.lesson));
  const whole = given || task || '';
  if (!whole && (earlier.at(-1)?.role ?? 'assistant') === 'assistant')
    throw new UsageError('There is no prompt. Give one as an argument, or pipe it in.');
  if (parseCommandLine(typed)) {
    const { runHeadlessCommand } = await import('./command.ts');
    return runHeadlessCommand({ typed, piped }, cairn, session, flags, signal);
  }
  await session.checkReady();
  for (const message of maskDeep(earlier, cairn.project.providers.secrets())) session.agent.history.append(message);
  const [, ...attachments] = (await session.compose(typed)).content;
  const input: Input = whole
    ? { type: 'prompt', message: { role: 'user', content: [{ type: 'text', text: whole }, ...attachments] } }
    : { type: 'continue' };
  return runTurn(session, input, flags, signal);
}

async function run(prompt: string, flags: Flags): Promise<number> {
  if (flags.json && flags.trace) throw new UsageError('--json and --trace both write to stdout. Give one of them.');
  if (flags.resume === true)
    throw new UsageError('The picker needs a terminal. Give --resume an id from "cairn sessions list".');
  const typed = prompt.trim();
  const stdin = await readStdin({
    optional: Boolean(typed || flags.lesson || flags.showContext || flags.showPrefs) && !flags.fromTrace,
  });
  const trace = flags.fromTrace ? await readTrace(stdin) : undefined;
  const job: Job = { typed, piped: trace || !stdin.trim() ? '' : stdin.trimEnd(), earlier: trace?.messages ?? [] };
  return withCairn(flags, (cairn) => perform(cairn, job, flags), { system: flags.system ?? trace?.system });
}

/** `cairn -p`. Resolves to the exit status. */
export async function runHeadless(prompt: string, flags: Flags): Promise<number> {
  try {
    return await run(prompt, flags);
  } catch (error) {
    reportEnd('failed', flags, messageOf(error));
    throw error;
  }
}
