import { takeLastFlags } from '../../features/command-flags.ts';
import { carryOut, leaveAnything, offer, type Proposal } from '../../features/undo/index.ts';
import type { Choice } from '../../protocol/command.ts';
import { CairnError } from '../../protocol/errors.ts';
import { callsOf, isMessage, type Message, textOf } from '../../protocol/messages.ts';
import { titleFrom } from '../../store/session-info.ts';
import type { StoredEntry } from '../../store/stored-session.ts';
import type { LiveSession } from '../session.ts';
import type { CoreCommand, CoreContext, CoreResult } from './command.ts';
import { carriedOver } from './command.ts';
import filesKept from './files-kept.md';

type Messages = StoredEntry<Message>[];

interface Cut {
  /** How many messages the fork keeps. */
  kept: number;
  /** Absent when the files stay as they are. */
  files?: { title: string; force: boolean; forcing: string };
}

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

async function branchOff(messages: Messages, { kept, files }: Cut, context: CoreContext): Promise<CoreResult> {
  const { cairn, session: parent, signal } = context;
  const checkpoints = await parent.features.undo.parts.checkpoints();
  let proposal: Proposal | undefined;
  if (files) {
    const reversal = (await checkpoints.timeline()).since(kept);
    if (checkpoints.prunedSince(kept))
      throw new CairnError(
        'The checkpoints that far back were pruned. /fork without --files keeps the files as they are.',
      );
    const answer = await offer(reversal, files, { ...context, undo: parent.features.undo.parts });
    if (!('plan' in answer)) return answer;
    proposal = answer;
  }
  const session = cairn.fork(parent.stored.id, messages[kept]?.seq, carriedOver(parent));
  if (!proposal) {
    const changed = await checkpoints.timeline().then(
      (timeline) => leaveAnything(timeline.since(kept).changes),
      () => false,
    );
    if (changed) session.agent.note('fork', filesKept);
    return { session, notice: changed ? 'The files stay as they are.' : '' };
  }
  try {
    const outcome = await carryOut(proposal, session.features.undo.parts, signal);
    return { session, notice: proposal.files.length > 0 ? `Restored ${outcome}` : proposal.leftovers.join(' ') };
  } catch (error) {
    await session.close();
    throw error;
  }
}

function announced(result: CoreResult, opening: string, parent: LiveSession): CoreResult {
  if (!result.session) return result;
  return {
    ...result,
    notice: [opening, result.notice, `/load ${parent.stored.id} returns.`].filter(Boolean).join(' '),
  };
}

async function fork(args: string, context: CoreContext): Promise<CoreResult> {
  // The number may come before or after the flags.
  const { rest, flags } = takeLastFlags(args.replace(/^(--.*\S)\s+(\d+)$/, '$2 $1'), ['--files', '--force']);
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
  const result = await branchOff(messages, { kept, files: flags.has('--files') ? terms : undefined }, context);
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

async function rewind(args: string, context: CoreContext): Promise<CoreResult> {
  const { rest, flags } = takeLastFlags(args, ['--force']);
  const messages = messagesOf(context.session);
  if (!rest) return promptChoices(messages, context);
  const kept = Number(rest);
  const prompt = /^\d+$/.test(rest) ? messages[kept]?.entry : undefined;
  if (prompt?.role !== 'user')
    throw new CairnError(`"${rest}" is not the number of a prompt. /rewind alone lists them.`);
  const files = {
    title: 'Rewind, and take these files back?',
    force: flags.has('--force'),
    forcing: `/rewind ${kept} --force`,
  };
  const result = announced(await branchOff(messages, { kept, files }, context), 'Rewound, in a fork.', context.session);
  return result.session ? { ...result, draft: textOf(prompt) } : result;
}

export const forkCommands: CoreCommand[] = [
  {
    name: 'fork',
    group: 'Going back',
    args: '[n] [--files]',
    description: 'Branch off after message n; --files takes the files back too',
    idleOnly: true,
    run: fork,
  },
  {
    name: 'rewind',
    group: 'Going back',
    args: '[n]',
    description: 'Go back to an earlier prompt, files and all',
    idleOnly: true,
    run: rewind,
  },
];
