import type { CommandContext, CommandResult } from '../../protocol/command.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import { textOf } from '../../protocol/messages.ts';
import { MOST_ATTEMPTS, raceTable } from '../../protocol/verdicts/race.ts';
import { titleFrom } from '../../store/session-info.ts';
import type { ChecksSettings } from '../checks/index.ts';
import type { FeatureContext } from '../context.ts';
import type { Copies } from '../copies/index.ts';
import { type WorktreeFeature, worktreeOfSession } from '../worktrees/index.ts';
import { adoptMessages } from './adopt.ts';
import { lastRace, saveRace } from './last-race.ts';
import appliedNote from './prompts/applied.md';
import { Race } from './race.ts';
import type { RaceSettings } from './settings.ts';

const DEFAULT_ATTEMPTS = 3;

export interface RaceParts {
  context: FeatureContext<ChecksSettings & RaceSettings>;
  worktrees: WorktreeFeature;
  copies: Copies;
  /** The race that is running. */
  current?: Race;
}

function parse(args: string): { count: number; prompt: string } {
  const [, digits, prompt = args] = /^(\d+)(?:\s+|$)(.*)$/s.exec(args) ?? [];
  const count = digits ? Number(digits) : DEFAULT_ATTEMPTS;
  if (count < 1 || count > MOST_ATTEMPTS)
    throw new CairnError(`A race has 1 to ${MOST_ATTEMPTS} attempts, not ${digits}. Write it as /race [n] <prompt>.`);
  return { count, prompt };
}

/** As `provider/model`, one for each attempt. An unknown one throws before anything has been made. */
function modelsFor(count: number, { project, options, model }: RaceParts['context']): string[] {
  const names = project.standIn ? [] : (options.raceModels ?? project.settings.race?.models ?? []);
  const models = names.length > 0 ? names.map((name) => project.providers.model(name)) : [model()];
  return Array.from({ length: count }, () => models)
    .flat()
    .slice(0, count)
    .map(({ provider, id }) => `${provider}/${id}`);
}

/** Applies an attempt of the last race: the one with this number or id, or else the winner. */
export async function applyAttempt(
  { context, worktrees }: RaceParts,
  which: string,
  command: CommandContext,
): Promise<CommandResult> {
  const last = lastRace(context.session);
  if (!last)
    throw new CairnError('This session has had no race. /apply alone applies its worktree, and /race starts one.');
  const { event, from } = last;
  const index = event.attempts.findIndex(({ sessionId }, at) =>
    which ? which === String(at + 1) || which === sessionId : sessionId === event.winner,
  );
  const attempt = event.attempts[index];
  if (!attempt) throw new CairnError(`Name an attempt: /apply 1 to /apply ${event.attempts.length}. /race shows them.`);
  const worktree = worktreeOfSession(context.project, attempt.sessionId);
  if (!worktree) throw new CairnError(`Attempt ${index + 1} has no changes to apply. /race shows the others.`);
  let adopted = false;
  const adopt = (): void => {
    adoptMessages(context, attempt.sessionId, from, worktree);
    adopted = true;
  };
  try {
    const result = await worktrees.applyAsked(worktree, `attempt ${index + 1}`, command, adopt);
    if (adopted) command.note('race', appliedNote);
    return result;
  } catch (error) {
    if (adopted) command.note('race', `That work was done in a copy, and could not be applied: ${messageOf(error)}`);
    throw error;
  } finally {
    if (adopted) command.emit({ ...event, applied: attempt.sessionId });
  }
}

/** With nobody to choose, the winner is applied, and its answer is the race's. */
async function conclude(parts: RaceParts, race: Race, command: CommandContext): Promise<CommandResult> {
  const { event, winner, limit } = race;
  const display = raceTable(event);
  const later = '"cairn -r <session> --yes -p /apply" applies an attempt.';
  if (!winner?.ended) {
    const reason = limit ? 'limit' : command.signal.aborted ? 'interrupted' : 'checks';
    return { display, notice: `${event.verdict} Nothing was applied. ${later}`, ended: { reason, text: '' } };
  }
  try {
    const { notice } = await applyAttempt(parts, '', command);
    return { display, notice: `${event.verdict} ${notice}`, ended: winner.ended };
  } catch (error) {
    return { display, notice: `${event.verdict} ${messageOf(error)} ${later}`, ended: { reason: 'failed', text: '' } };
  }
}

export async function runRace(parts: RaceParts, args: string, command: CommandContext): Promise<CommandResult> {
  const { context } = parts;
  const { session, options, project } = context;
  const last = lastRace(session)?.event;
  if (!args && last) {
    command.emit(last);
    return command.interactive ? {} : { display: raceTable(last), notice: last.verdict };
  }
  const { count, prompt } = parse(args);
  const message = await command.compose(prompt);
  if (!message.content.some((part) => part.type !== 'text' || part.text.trim()))
    throw new CairnError('A race needs a prompt: /race [n] <prompt>.');
  if (command.mode() === 'plan')
    throw new CairnError('Attempts change files, which plan mode refuses. Change the mode first.');
  if (options.save === false || project.storeError)
    throw new CairnError('A race keeps its attempts as sessions, and this run saves none. Leave out --no-save.');
  const models = modelsFor(count, context);
  const race = new Race(context, parts.copies, command, message);
  // Until it has a message, a session is on no list, and could not be found again once it was left.
  session.keep(titleFrom(textOf(message)));
  const from = session.end;
  parts.current = race;
  await race.run(models).finally(() => {
    parts.current = undefined;
    if (race.event.stage !== 'ended') return;
    saveRace(session, { event: race.event, from });
    command.emit(race.event);
  });
  return command.interactive ? {} : conclude(parts, race, command);
}
