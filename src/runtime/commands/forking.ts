import { takeLastFlags } from '../../features/command-flags.ts';
import { oneOf } from '../../features/command-input.ts';
import { carryOut, leaveAnything, offer, type Proposal } from '../../features/undo/index.ts';
import type { Choice } from '../../protocol/command.ts';
import { CairnError } from '../../protocol/errors.ts';
import { callsOf, isMessage, type Message, textOf } from '../../protocol/messages.ts';
import type { SessionOptions } from '../../protocol/options.ts';
import type { Answer, Question } from '../../protocol/questions.ts';
import { titleFrom } from '../../store/session-info.ts';
import { type StoredEntry, TITLED_BY_PROMPT } from '../../store/stored-session.ts';
import type { LiveSession } from '../session/session.ts';
import type { CoreCommand, CoreContext, CoreResult } from './command.ts';
import { carriedOver } from './command.ts';
import filesKept from './files-kept.md';
import { placeLine, takeWorktreeFlag } from './worktree.ts';

type Messages = StoredEntry<Message>[];

interface Terms {
  title: string;
  force: boolean;
  forcing: string;
}

/** What `/rewind` takes back: the word for it on the command line, and its answer in the confirmation. */
const REWINDS = [
  { part: 'both', key: 'y', label: 'Yes, files and conversation' },
  { part: 'files', key: 'f', label: 'Files only' },
  { part: 'conversation', key: 'c', label: 'Conversation only' },
] as const;

function messagesOf({ stored, options }: LiveSession): Messages {
  if (options.save === false) throw new CairnError('This session is not saved, so it cannot be forked. /undo works.');
  const messages = stored.since(0).filter((item): item is StoredEntry<Message> => isMessage(item.entry));
  if (messages.length === 0)
    throw new CairnError('There are no messages to go back to. Send one, or resume a session.');
  return messages;
}

/** The most messages, up to `wanted`, that leave no call without its result. */
function wholeRounds(messages: Messages, wanted: number): number {
  const start = messages.slice(0, wanted).findLastIndex(({ entry }) => entry.role !== 'tool');
  const reply = messages[start]?.entry;
  return reply?.role === 'assistant' && callsOf(reply).length > wanted - start - 1 ? start : wanted;
}

/** Asks about taking the files back to when the session had `kept` messages. */
async function offerFiles(kept: number, terms: Terms, context: CoreContext): Promise<Proposal | CoreResult> {
  const undo = context.session.features.undo.parts;
  const checkpoints = await undo.checkpoints();
  const reversal = (await checkpoints.timeline()).since(kept);
  if (checkpoints.prunedSince(kept))
    throw new CairnError(
      'The checkpoints that far back were pruned. /fork without --files keeps the files as they are.',
    );
  const caution = checkpoints.describeUnseenSince(kept);
  const proposal = await offer(reversal, { ...terms, caution }, { ...context, undo });
  return caution && 'plan' in proposal ? { ...proposal, leftovers: [...proposal.leftovers, caution] } : proposal;
}

/** A fork with `kept` messages. Without a proposal the files stay as they are. */
async function branchOff(
  messages: Messages,
  kept: number,
  proposal: Proposal | undefined,
  { cairn, session: parent, signal }: CoreContext,
  worktree?: SessionOptions['worktree'],
): Promise<CoreResult> {
  const checkpoints = await parent.features.undo.parts.checkpoints();
  const place = worktree ? { worktree, copyOf: parent.workspace.root } : {};
  const session = cairn.fork(parent.stored.id, messages[kept]?.seq, { ...carriedOver(parent), ...place });
  session.stored.set(TITLED_BY_PROMPT, session.stored.info.title);
  // A turn that goes on still needs its jobs.
  const takeJobs = (): void => {
    if (!parent.agent.turnRunning) session.features.jobs.takeOver(parent.features.jobs);
  };
  if (worktree) return { session, notice: placeLine(session) };
  if (!proposal) {
    const changed = await checkpoints.timeline().then(
      (timeline) => leaveAnything(timeline.since(kept).changes),
      () => false,
    );
    if (changed) session.agent.note('fork', filesKept);
    takeJobs();
    return { session, notice: changed ? 'The files stay as they are.' : '' };
  }
  try {
    const outcome = await carryOut(proposal, session.features.undo.parts, signal);
    takeJobs();
    return { session, notice: proposal.files.length > 0 ? `Restored ${outcome}` : proposal.leftovers.join(' ') };
  } catch (error) {
    await session.close();
    throw error;
  }
}

function announced(result: CoreResult, opening: string, parent: LiveSession): CoreResult {
  return {
    ...result,
    notice: [opening, result.notice, `/load ${parent.stored.id} returns.`].filter(Boolean).join(' '),
  };
}

async function fork(line: string, context: CoreContext): Promise<CoreResult> {
  const { rest: args, worktree } = takeWorktreeFlag(line);
  // The number may come before or after the flags.
  const { rest, flags } = takeLastFlags(args.replace(/^(--.*\S)\s+(\d+)$/, '$2 $1'), ['--files', '--force']);
  if (worktree && flags.has('--files'))
    throw new CairnError('A worktree starts from the files as they are now. Give --worktree or --files, not both.');
  if (flags.has('--files') && (context.turnRunning || context.session.agent.operations.length > 1))
    throw new CairnError('The files cannot go back while this session is working on them. Stop it first.');
  const messages = messagesOf(context.session);
  const last = rest ? Number(rest) : messages.length - 1;
  if (!/^\d*$/.test(rest) || last >= messages.length)
    throw new CairnError(
      `"${rest}" is not a message. Give a number from 0 to ${messages.length - 1}; /history lists them.`,
    );
  const kept = wholeRounds(messages, last + 1);
  const terms = {
    title: `Fork, and take the files back to message ${kept - 1}?`,
    force: flags.has('--force'),
    forcing: `/fork ${kept - 1} --files --force`,
  };
  const proposal = flags.has('--files') ? await offerFiles(kept, terms, context) : undefined;
  if (proposal && !('plan' in proposal)) return proposal;
  const result = await branchOff(messages, kept, proposal, context, worktree);
  const moved = kept === last + 1 ? '' : `, since ${last} is inside a round of tool calls`;
  return announced(result, `Forked after message ${kept - 1}${moved}.`, context.session);
}

async function promptChoices(messages: Messages, context: CoreContext): Promise<CoreResult> {
  const checkpoints = await context.session.features.undo.parts.checkpoints();
  const timeline = await checkpoints.timeline();
  const items = messages.flatMap(({ entry }, index): Choice[] => {
    if (entry.role !== 'user') return [];
    const { steps, changes } = timeline.since(index);
    const preview: Choice['preview'] = async () => {
      const files = await checkpoints.diff(steps);
      return files.length > 0 ? { kind: 'diff', files } : { kind: 'markdown', text: 'No file has changed since.' };
    };
    const label = `${context.interactive ? '' : `${index} `}${titleFrom(textOf(entry))}`;
    return [
      {
        label,
        hint: leaveAnything(changes) ? 'files changed since' : '',
        preview,
        command: `/rewind ${index}`,
      },
    ];
  });
  return { choices: { title: 'Rewind to before', items: items.reverse() } };
}

/** The conversation goes on, so this is a step of the session's own, which `/undo` takes back. */
async function rewindFiles(proposal: Proposal, kept: number, { session, signal }: CoreContext): Promise<CoreResult> {
  const label = `rewind the files to before message ${kept}`;
  const reversal = { ...proposal.reversal, kind: 'restore', label, own: true } as const;
  if (reversal.changes.length === 0) return { notice: proposal.leftovers.join(' ') || 'No file has changed since.' };
  const outcome = await carryOut({ ...proposal, reversal }, session.features.undo.parts, signal);
  return { notice: proposal.files.length > 0 ? `Restored ${outcome} /undo takes this back.` : outcome };
}

async function rewind(args: string, context: CoreContext): Promise<CoreResult> {
  const { rest, flags } = takeLastFlags(args, ['--force']);
  const messages = messagesOf(context.session);
  if (!rest) return promptChoices(messages, context);
  const [, number, word] = /^(\d+)(?:\s+(\S+))?$/.exec(rest) ?? [];
  const kept = Number(number);
  const prompt = messages[kept]?.entry;
  if (prompt?.role !== 'user')
    throw new CairnError(`"${rest}" is not the number of a prompt. /rewind alone lists them.`);
  const parts = REWINDS.map(({ part }) => part);
  let part = word ? oneOf('something to rewind', word, parts) : undefined;

  async function ask(question: Question): Promise<Answer> {
    if (word || question.kind !== 'confirm') return context.ask(question);
    const answer = await context.ask({ ...question, variants: REWINDS.map(({ key, label }) => ({ key, label })) });
    part = REWINDS.find(({ key }) => answer.choice === 'yes' && answer.variant === key)?.part;
    return answer;
  }
  function withWayOut(error: unknown): never {
    if (error instanceof CairnError && !word) error.message += ` /rewind ${kept} conversation leaves the files alone.`;
    throw error;
  }
  const terms = {
    title: part === 'files' ? 'Take these files back?' : 'Rewind, and take these files back?',
    force: flags.has('--force'),
    forcing: `/rewind ${rest} --force`,
  };
  const proposal =
    part === 'conversation' ? undefined : await offerFiles(kept, terms, { ...context, ask }).catch(withWayOut);
  if (proposal && !('plan' in proposal)) return proposal;
  if (proposal && part === 'files') return rewindFiles(proposal, kept, context);
  const result = await branchOff(messages, kept, part === 'conversation' ? undefined : proposal, context);
  return { ...announced(result, 'Rewound, in a fork.', context.session), draft: textOf(prompt) };
}

export const forkCommands: CoreCommand[] = [
  {
    name: 'fork',
    group: 'Going back',
    args: '[n] [--files|--worktree]',
    description: 'Branch off after message n; --files takes the files back too',
    idleOnly: true,
    leaves: true,
    run: fork,
  },
  {
    name: 'rewind',
    group: 'Going back',
    args: '[n] [files|conversation]',
    description: 'Go back to an earlier prompt: its files, the conversation, or both',
    idleOnly: true,
    run: rewind,
  },
];
