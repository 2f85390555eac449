import {
  type Cairn,
  CairnError,
  isQuickTool,
  QUICK_TOOLS,
  type Session,
  textOf,
  UsageError,
  userMessage,
} from '../../../src/index.ts';
import type { Flags } from '../flags.ts';
import { EXIT_STATUS, reportEvent, runTurn } from '../headless/turn.ts';
import { openSession, withCairn } from '../open.ts';
import { print, warn } from '../output.ts';
import { stopOnSignal } from '../signals.ts';
import { plainText, suggestedCommand } from './suggestion.ts';

export interface Question {
  text: string;
  /** The part that the user typed. Only there does `@path` attach a file. */
  typed?: string;
  /** Replaces the profile's prompt. */
  system?: string;
}

export interface Answered {
  status: number;
  /** What the answer suggests running. */
  command?: string;
}

function checkFlags({ tools = [], json, trace, resume, fromTrace, lesson }: Flags): void {
  const acting = tools.filter((name) => !isQuickTool(name));
  if (acting.length)
    throw new UsageError(
      `This command only suggests, so it cannot use ${acting}. Choose from: ${QUICK_TOOLS.join(', ')}.`,
    );
  if (json && trace) throw new UsageError('--json and --trace both write to stdout. Give one of them.');
  if (resume === true) throw new UsageError('--resume needs an id here. "cairn sessions list --all" shows the ids.');
  if (fromTrace || lesson) throw new UsageError('--from-trace and --lesson do not apply here. Use them with cairn -p.');
}

/** Here `-c` follows up the latest quick question, and not the project's latest session. */
function openQuestion(cairn: Cairn, flags: Flags): Session {
  if (!flags.continue || flags.resume) return openSession(cairn, flags);
  const latest = cairn.lastQuickQuestion();
  if (!latest) throw new CairnError('This project has no question to follow up. Leave out --continue to ask one.');
  return openSession(cairn, { ...flags, continue: false, resume: latest.id });
}

async function answer(session: Session, { text, typed = '' }: Question, flags: Flags): Promise<Answered> {
  const forProgram = flags.json || flags.trace;
  const streams = process.stdout.isTTY && process.env.TERM !== 'dumb' && !forProgram;
  const live = streams ? new (await import('./live-answer.ts')).LiveAnswer() : undefined;
  const stop = session.subscribe((event) => {
    if (live) live.hear(event);
    else reportEvent(event, flags);
    if (event.type === 'done') stop();
  });
  const [, ...attachments] = (await session.compose(typed)).content;
  const start = session.stored.end;
  const message = userMessage(text, attachments);
  // As under `--json`, the turn leaves the answer for its caller to show.
  const status = await runTurn(session, { type: 'prompt', message }, { ...flags, json: true }, stopOnSignal());
  const reply = session.stored.last('assistant');
  if (status !== EXIT_STATUS.finished || !reply || reply.seq < start) return { status };
  if (!live && !forProgram) print(plainText(textOf(reply.entry)));
  return { status, command: suggestedCommand(textOf(reply.entry)) };
}

/** One turn with the `ask` profile, shown as suits stdout. */
export function putQuestion(question: Question, flags: Flags): Promise<Answered> {
  checkFlags(flags);
  const perform = async (cairn: Cairn): Promise<Answered> => {
    const session = openQuestion(cairn, flags);
    if (flags.showContext || flags.showPrefs) {
      await (await import('../headless/show-context.ts')).showContext(
        cairn,
        session,
        question.text,
        flags,
        question.typed ?? '',
      );
      return { status: EXIT_STATUS.finished };
    }
    await session.checkReady();
    return answer(session, question, flags);
  };
  return withCairn(flags, perform, {
    quick: true,
    agent: flags.agent ?? 'ask',
    system: flags.system ?? question.system,
  });
}

/** Copies a command, and claims no more than is known to have happened. */
export async function copyCommand(command: string): Promise<void> {
  const { copy } = await import('../../terminal/clipboard.ts');
  const terminal =
    process.env.TERM === 'dumb' ? undefined : [process.stdout, process.stderr].find(({ isTTY }) => isTTY);
  const way = await copy(command, process.env, terminal && ((sequence) => void terminal.write(sequence)));
  const gap = process.stdout.isTTY ? '\n' : '';
  if (way === 'OSC 52') warn(`${gap}Sent to the terminal's clipboard, if it allows that (OSC 52).`);
  else if (way) warn(`${gap}✓ Copied to the clipboard.`);
}
