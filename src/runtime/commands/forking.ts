import { takeLastFlags } from '../../features/command-flags.ts';
import { carryOut, diffDisplay, offer } from '../../features/undo/commands/reversing.ts';
import type { Proposal } from '../../features/undo/restore/reverser.ts';
import { leaveAnything } from '../../features/undo/timeline.ts';
import type { Choice, CommandContext, CommandResult } from '../../protocol/command.ts';
import { CairnError } from '../../protocol/errors.ts';
import { callsOf, isMessage, type Message, textOf } from '../../protocol/messages.ts';
import { titleFrom } from '../../store/session-info.ts';
import type { StoredEntry } from '../../store/stored-session.ts';
import type { Conversation } from '../session.ts';
import filesKept from './files-kept.md';
import { carriedOver } from './sessions.ts';

type Messages = StoredEntry<Message>[];

interface Cut {
  /** How many messages the fork keeps. */
  kept: number;
  /** Absent when the files stay as they are. */
  files?: { title: string; force: boolean; forcing: string };
}

function messagesOf({ session, options }: Conversation): Messages {
  if (options.save === false) throw new CairnError('This session is not saved, so it cannot be forked. /undo works.');
  const messages = session.since(0).filter((item): item is StoredEntry<Message> => isMessage(item.entry));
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

async function branchOff(messages: Messages, { kept, files }: Cut, context: CommandContext): Promise<CommandResult> {
  const { app, conversation: parent, signal } = context;
  const checkpoints = await parent.features.undo.checkpoints();
  let proposal: Proposal | undefined;
  if (files) {
    const reversal = (await checkpoints.timeline()).since(kept);
    if (checkpoints.prunedSince(kept))
      throw new CairnError(
        'The checkpoints that far back were pruned. /fork without --files keeps the files as they are.',
      );
    const answer = await offer(reversal, files, context);
    if (!('plan' in answer)) return answer;
    proposal = answer;
  }
  const conversation = app.fork(parent.session.id, messages[kept]?.seq, carriedOver(parent));
  if (!proposal) {
    const changed = await checkpoints.timeline().then(
      (timeline) => leaveAnything(timeline.since(kept).changes),
      () => false,
    );
    if (changed) conversation.agent.note('fork', filesKept);
    return { conversation, notice: changed ? 'The files stay as they are.' : '' };
  }
  try {
    const outcome = await carryOut(proposal, conversation, signal);
    return { conversation, notice: proposal.files.length > 0 ? `Restored ${outcome}` : proposal.leftovers.join(' ') };
  } catch (error) {
    await conversation.close();
    throw error;
  }
}

function announced(result: CommandResult, opening: string, parent: Conversation): CommandResult {
  if (!result.conversation) return result;
  return {
    ...result,
    notice: [opening, result.notice, `/load ${parent.session.id} returns.`].filter(Boolean).join(' '),
  };
}

export async function fork(args: string, context: CommandContext): Promise<CommandResult> {
  // The number may come before or after the flags.
  const { rest, flags } = takeLastFlags(args.replace(/^(--.*\S)\s+(\d+)$/, '$2 $1'), ['--files', '--force']);
  const messages = messagesOf(context.conversation);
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
  return announced(result, `Forked after message ${kept - 1}${moved}.`, context.conversation);
}

async function promptChoices(messages: Messages, context: CommandContext): Promise<CommandResult> {
  const checkpoints = await context.conversation.features.undo.checkpoints();
  const timeline = await checkpoints.timeline();
  const items = messages.flatMap(({ entry }, index): Choice[] => {
    if (entry.role !== 'user') return [];
    const { steps, changes } = timeline.since(index);
    const preview: Choice['preview'] = async () => {
      const files = await checkpoints.diff(steps);
      return files.length > 0 ? diffDisplay(files, context) : { kind: 'markdown', text: 'No file has changed since.' };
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

export async function rewind(args: string, context: CommandContext): Promise<CommandResult> {
  const { rest, flags } = takeLastFlags(args, ['--force']);
  const messages = messagesOf(context.conversation);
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
  const result = announced(
    await branchOff(messages, { kept, files }, context),
    'Rewound, in a fork.',
    context.conversation,
  );
  return result.conversation ? { ...result, draft: textOf(prompt) } : result;
}
