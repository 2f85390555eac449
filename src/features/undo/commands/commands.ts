import type { CommandResult, SlashCommand } from '../../../protocol/command.ts';
import { CairnError } from '../../../protocol/errors.ts';
import { takeLastFlags } from '../../command-flags.ts';
import type { Checkpoints } from '../checkpoints.ts';
import type { Reversal } from '../timeline.ts';
import { describeUnseen } from '../wording.ts';
import { browseCheckpoints } from './browse.ts';
import { leavingOut } from './keep.ts';
import { carryOut, offer, type UndoContext } from './reversing.ts';

type Direction = 'undo' | 'redo';

/** The flag, and the words up to the next one. */
const KEEP = /(?:^|\s)--keep((?:\s+(?:"(?:[^"\\]|\\.)*"|(?!--)\S+))*)(?=\s|$)/;

/** The next reversal that has more to do than wait for a database to be closed. It records nothing. */
async function pastOpenDatabases(
  direction: Direction,
  checkpoints: Checkpoints,
  signal: AbortSignal,
): Promise<Reversal | undefined> {
  const timeline = await checkpoints.timeline();
  const skipped = new Set<string>();
  for (;;) {
    const reversal = timeline[direction](skipped);
    if (!reversal) {
      if (skipped.size > 0)
        throw new CairnError(`Only open databases are left to ${direction}. Close the programs that use them.`);
      return undefined;
    }
    const { postponed } = await checkpoints.propose(reversal, true, signal);
    if (postponed.every((path) => skipped.has(path))) return reversal;
    for (const path of postponed) skipped.add(path);
  }
}

async function step(direction: Direction, args: string, context: UndoContext): Promise<CommandResult> {
  const { undo, signal } = context;
  const keeping = direction === 'undo' ? KEEP.exec(args) : null;
  const known = ['--force', '--skip', ...(direction === 'undo' ? ['--keep'] : [])];
  const { rest, flags } = takeLastFlags(keeping ? args.replace(KEEP, ' ') : args, known);
  if (rest)
    throw new CairnError(`/${direction} takes only ${known.join(', ')}. Repeat it to go further, or see /checkpoints.`);
  const checkpoints = await undo.checkpoints();
  const skip = flags.has('--skip');
  const timeline = await checkpoints.timeline();
  const whole = skip ? await pastOpenDatabases(direction, checkpoints, signal) : timeline[direction]();
  const unseen = direction === 'undo' ? describeUnseen(checkpoints.unseen(timeline, whole)) : '';
  if (!whole) {
    const pruned = direction === 'undo' && checkpoints.prunedSince(-1);
    const why = pruned ? ' Older checkpoints were pruned to stay within undo.maxDiskMb.' : '';
    throw new CairnError(`There is nothing to ${direction} in this session.${why} ${unseen}`.trim());
  }
  const reversal = keeping ? await leavingOut(whole, keeping[1] ?? '', context) : whole;
  const what = reversal.label.slice(direction.length + 1);
  const caution = unseen && `${unseen} This goes back to an earlier turn, ${what}.`;
  const title = `${direction === 'undo' ? 'Undo' : 'Redo'} ${what}?`;
  const proposal = await offer(
    reversal,
    { title, force: flags.has('--force'), forcing: `${`/${direction} ${args}`.trim()} --force`, caution },
    context,
  );
  if (!('plan' in proposal)) return proposal;
  const outcome = await carryOut(proposal, undo, signal);
  const opening = caution && `${caution} `;
  if (proposal.files.length === 0 && proposal.postponed.length > 0)
    return { notice: `${outcome} /${direction} --skip leaves it for later and goes further.`, failed: true };
  if (proposal.files.length === 0) return { notice: `${opening}Passed over ${what}. ${outcome}` };
  return {
    notice: direction === 'undo' ? `${opening}Undid ${outcome} /redo brings the changes back.` : `Redid ${outcome}`,
  };
}

export const undoCommands: SlashCommand<UndoContext>[] = [
  {
    name: 'undo',
    group: 'Going back',
    args: '[--force] [--keep [file…]]',
    description: 'Take back the last turn’s changes to files',
    idleOnly: true,
    run: (args, context) => step('undo', args, context),
  },
  {
    name: 'redo',
    group: 'Going back',
    args: '[--force]',
    description: 'Bring back what /undo took away',
    idleOnly: true,
    run: (args, context) => step('redo', args, context),
  },
  {
    name: 'checkpoints',
    group: 'Going back',
    args: '[n] [restore [file]|revert]',
    description: 'Browse each change, and restore a step or a file',
    run: browseCheckpoints,
  },
];
