import {
  type Answer,
  type Cairn,
  CairnError,
  type CommandOutcome,
  type CommandResult,
  type Input,
  parseCommandLine,
  type Question,
  type Session,
  UsageError,
  type UserMessage,
} from '../../../src/index.ts';
import { layOutRow, naturalWidths } from '../../text/columns.ts';
import type { Flags } from '../flags.ts';
import { print, printDisplay, warn } from '../output.ts';
import { EXIT_STATUS, reportEnd, reportEvent, reportStart, runTurn } from './turn.ts';

async function show(
  { display, notice, choices, draft, copy }: CommandResult,
  json: boolean | undefined,
): Promise<void> {
  const rows = choices?.items.map(({ current, label, hint }) => [current ? '›' : '', label, hint ?? '']);
  const displays = [display ?? [], rows ? { kind: 'table' as const, rows } : []].flat();
  const lines = [notice ?? [], draft ?? [], copy ?? []].flat();
  if (json) {
    for (const shown of displays) print(JSON.stringify({ type: 'display', display: shown }));
    for (const text of lines) reportEvent({ type: 'notice', text }, { json });
    return;
  }
  for (const shown of displays) await printDisplay(shown);
  for (const line of lines) print(line);
}

/** As after a turn, stdout gets the answer alone. Resolves to the exit status. */
function showEnding(
  { display, notice }: CommandResult,
  { reason, text }: NonNullable<CommandResult['ended']>,
  flags: Flags,
): number {
  if (display?.kind === 'table' && !flags.json) {
    const rows = [display.header ?? [], ...display.rows];
    for (const row of rows) warn(layOutRow(row, naturalWidths(rows)).join('\n'));
  }
  if (notice) reportEvent({ type: 'notice', text: notice }, flags);
  if (text && flags.json) reportEvent({ type: 'text', delta: text }, flags);
  else if (text) print(text);
  reportEnd(reason, flags, reason === 'finished' ? undefined : notice);
  return EXIT_STATUS[reason];
}

/** Piped text is for the model, so it joins a prompt that the command sends, and never the command's arguments. */
function withPiped(input: Input | undefined, piped: string): Input | undefined {
  if (!piped) return input;
  if (input?.type !== 'prompt') {
    warn('The piped text was not used, since this command sends no prompt.');
    return input;
  }
  const [first, ...rest] = input.message.content;
  const content: UserMessage['content'] =
    first?.type === 'text'
      ? [{ ...first, text: `${first.text}\n\n${piped}` }, ...rest]
      : [...input.message.content, { type: 'text', text: piped }];
  return { ...input, message: { ...input.message, content } };
}

/** Runs a slash command, and the turn that it starts if it starts one. Resolves to the exit status. */
export async function runHeadlessCommand(
  { typed, piped }: { typed: string; piped: string },
  cairn: Cairn,
  session: Session,
  flags: Flags,
  signal: AbortSignal,
): Promise<number> {
  const answer = ({ kind }: Question): Answer =>
    flags.yes && kind === 'confirm' ? { choice: 'yes' } : { choice: 'no', unattended: true };
  const races = parseCommandLine(typed)?.name === 'race';
  if (races) reportStart(session, flags);
  const attachments = races && piped ? [{ type: 'text' as const, text: piped }] : undefined;
  let result: CommandOutcome;
  try {
    result = await session.command(typed, { signal, answer, attachments });
  } catch (error) {
    // A command that fails exits 1, whatever its error's own status.
    if (!signal.aborted) throw error instanceof UsageError ? new CairnError(error.message, { cause: error }) : error;
    reportEnd('interrupted', flags);
    return EXIT_STATUS.interrupted;
  }
  if (result.ended) return showEnding(result, result.ended, flags);
  const next = result.session;
  const input = withPiped(result.input, piped);
  // Only the final answer belongs on stdout, so a command that starts a turn keeps its own words off it.
  if (input) {
    if (result.notice) reportEvent({ type: 'notice', text: result.notice }, flags);
    next?.subscribe((event) => reportEvent(event, flags));
    return runTurn(next ?? session, input, flags, signal);
  }
  if (next && !next.stored.saved && flags.save) cairn.leaveDraft(next);
  await show(result, flags.json);
  const reason = result.failed ? 'failed' : 'finished';
  reportEnd(reason, flags, result.failed ? (result.notice ?? 'The command failed.') : undefined);
  return EXIT_STATUS[reason];
}
