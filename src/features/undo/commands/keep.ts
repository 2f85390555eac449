import { entryPath, isWithin } from '../../../platform/fs/paths.ts';
import { CairnError } from '../../../protocol/errors.ts';
import { wholeDatabases } from '../sqlite/members.ts';
import type { Reversal } from '../timeline.ts';
import { unquoted } from '../wording.ts';
import type { UndoContext } from './reversing.ts';

const NAME = /"(?:[^"\\]|\\.)*"|\S+/g;

/** A reversal without the files or folders named, or with no names, without those that no command named. */
export async function leavingOut(reversal: Reversal, names: string, { undo, signal }: UndoContext): Promise<Reversal> {
  const { changes } = reversal;
  const places = (names.match(NAME) ?? []).map(unquoted).map((name) => {
    const place = entryPath(undo.workspace.resolve, name);
    if (changes.some(({ path }) => isWithin(place, path))) return place;
    throw new CairnError(`That turn did not change ${name}, so nothing was done. /undo alone lists its files.`);
  });
  const isNamed = (path: string): boolean => places.some((place) => isWithin(place, path));
  const apart = new Set(
    places.length > 0 ? [] : (await (await undo.checkpoints()).propose(reversal, true, signal)).plan.unnamed,
  );
  const kept = wholeDatabases(changes, (path) => apart.has(path) || isNamed(path));
  return { ...reversal, changes: changes.filter(({ path }) => !kept.has(path)), kept: [...kept] };
}
