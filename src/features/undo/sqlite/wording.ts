import { someOf } from '../../../protocol/wording.ts';
import type { GapReason, Limits } from '../store/version.ts';
import type { Reversal } from '../timeline.ts';
import { explain, nameOf } from '../wording.ts';
import type { LeftDatabase } from './plan.ts';

const REMEDIES: Partial<Record<GapReason, string>> = {
  large: ' Raise undo.maxFileMb to cover it from now on.',
  budget: ' Raise undo.maxFiles or undo.maxDiskMb to cover it from now on.',
  ignored: ' To cover it from now on, have git ignore neither it nor its side files.',
};

function retryOf({ kind, own }: Reversal): string {
  if (!own) return '/load the session that you came from and go back again';
  return kind === 'restore' ? 'restore it again' : `/${kind} again`;
}

function reasonFor(left: LeftDatabase, name: string, reversal: Reversal, limits: Limits): string {
  switch (left.reason) {
    case 'open':
      return left.holders
        ? `a program has it open (process ${someOf(left.holders.map(String))}). Close that program, then ${retryOf(reversal)}.`
        : `Cairn could not find out whether a program has it open, for which it needs /proc on Linux and lsof elsewhere. Once that works, ${retryOf(reversal)}.`;
    case 'no-copy': {
      const { why } = left;
      const cause = why === 'unreadable' ? 'unreadable, or being written at the time' : why && explain(why, limits);
      const remedy = (why && REMEDIES[why]) ?? '';
      return `there is no whole copy of it${cause ? ` (${cause})` : ''}. Take the change back with SQL, or from a backup.${remedy}`;
    }
    case 'cannot-save': {
      const retry = reversal.own ? `run /checkpoints ${left.step} restore ${name}` : retryOf(reversal);
      return `what it holds now cannot be saved first (${explain(left.why, limits)}). Move it away with its side files, then ${retry}.`;
    }
    case 'new':
      return `it is new, and not covered (${explain(left.why, limits)}). Remove them yourself if you do not want it.`;
    case 'only-copy':
      return 'it was moved here, and this is its only copy. Move it back yourself, with its side files.';
    case 'in-the-way':
      return 'a file has to take the place of its folder, which stays too. Move it away with its side files, then use /checkpoints.';
  }
}

/** Says that a database was not put back, why, and what to do. */
export function describeLeft(left: LeftDatabase, reversal: Reversal, root: string, limits: Limits): string {
  const name = nameOf(root, left.path);
  return `The database ${name} was not restored, and is left as is with its side files: ${reasonFor(left, name, reversal, limits)}`;
}
