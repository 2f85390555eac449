import {
  type Cairn,
  type Input,
  type Message,
  messageOf,
  parseCommandLine,
  parseTrace,
  UsageError,
} from '../../../src/index.ts';
import type { Flags } from '../flags.ts';
import { openSession, startWarnings, withCairn } from '../open.ts';
import { sayConsoleWarningsOnce, warn } from '../output.ts';
import { stopOnSignal } from '../signals.ts';
import { readStdin } from '../stdin.ts';
import { reportEnd, reportEvent, runTurn } from './turn.ts';

interface Job {
  /** From the command line. Only here does `@path` attach a file or `/name` run a command. */
  typed: string;
  piped: string;
  earlier: Message[];
}

async function perform(cairn: Cairn, { typed, piped, earlier }: Job, flags: Flags): Promise<number> {
  const session = openSession(cairn, flags);
  const signal = stopOnSignal();
  // Under --show-context, --json is one object and no stream of events.
  const reporting = flags.showContext ? { ...flags, json: false } : flags;
  session.subscribe((event) => reportEvent(event, reporting));
  const unapplied = await session.importNotice();
  for (const text of [...(flags.json ? startWarnings(cairn) : []), ...(unapplied ? [unapplied] : [])]) {
    if (reporting.json) reportEvent({ type: 'notice', level: 'warning', text }, flags);
    warn(text);
  }
  const given = [typed, piped].filter(Boolean).join('\n\n');
  if (flags.showContext || flags.showPrefs) {
    const task = flags.lesson && (await session.startLesson(flags.lesson, { prepare: false }));
    session.addMessages(earlier);
    await (await import('./show-context.ts')).showContext(cairn, session, given || task || '', flags, typed);
    return 0;
  }
  const task =
    flags.lesson && (await (await import('../lessons/flag.ts')).applyLessonFlag(cairn, session, flags.lesson));
  const whole = given || task || '';
  if (!whole && (earlier.at(-1)?.role ?? 'assistant') === 'assistant')
    throw new UsageError('There is no prompt. Give one as an argument, or pipe it in.');
  if (flags.race || parseCommandLine(typed)) {
    const { runHeadlessCommand } = await import('./command.ts');
    const line = flags.race ? `/race ${flags.race} ${typed || task || ''}` : typed;
    return runHeadlessCommand({ typed: line, piped }, cairn, session, flags, signal);
  }
  await session.checkReady();
  session.addMessages(cairn.project.mask(earlier));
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
  const trace = flags.fromTrace ? await parseTrace(stdin) : undefined;
  const job: Job = { typed, piped: trace || !stdin.trim() ? '' : stdin.trimEnd(), earlier: trace?.messages ?? [] };
  return withCairn(flags, (cairn) => perform(cairn, job, flags), { system: flags.system ?? trace?.system });
}

/** `cairn -p`. Resolves to the exit status. */
export async function runHeadless(prompt: string, flags: Flags): Promise<number> {
  sayConsoleWarningsOnce();
  try {
    return await run(prompt, flags);
  } catch (error) {
    reportEnd('failed', flags, messageOf(error));
    throw error;
  }
}
