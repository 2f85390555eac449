import { dirname } from 'node:path';
import { diffFile } from '../../platform/fs/file-diff.ts';
import type { FileDiff } from '../../protocol/display.ts';
import type { UndoEnvironment } from './environment.ts';
import { Pace } from './record/pace.ts';
import { takeOut } from './restore/take-out.ts';
import type { Blobs } from './store/blobs.ts';
import { type Change, chainsOf, gapOf, hashOf, isRoutine, movesIn, same, type Version } from './store/version.ts';
import { explain, nameOf } from './wording.ts';

/** Files after this many are listed without their lines. */
const MOST_COMPARED = 2000;

/** One change for each path. What somebody else changed between two of them is left out where it can be. */
export async function netChanges(changes: readonly Change[], blobs: Blobs): Promise<Change[]> {
  const net: Change[] = [];
  for (const [path, chain] of chainsOf(changes)) {
    const after = chain.at(-1)?.after;
    let before = after;
    for (const change of chain.toReversed()) {
      const result = await takeOut(change, before, blobs).catch(() => change.before);
      before = result === 'conflict' ? change.before : result;
    }
    const { from, intact } = (chain.length === 1 && chain[0]) || {};
    if (!same(before, after)) net.push({ path, before, after, ...(intact && { from, intact }) });
  }
  return net;
}

/** Leaves out the folders that only come or go with their contents, and the places that tools always touch. */
export function noteworthy(changes: readonly Change[]): Change[] {
  const parents = new Set(changes.map(({ path }) => dirname(path)));
  const isImplied = ({ path, before, after }: Change): boolean =>
    !(before && after) && (before ?? after)?.kind === 'folder' && parents.has(path);
  return changes.filter((change) => !isImplied(change) && !isRoutine(change));
}

function kindNote({ before, after, relinked }: Change): string | undefined {
  if (relinked && same(before, after)) return 'hard link';
  if (after?.kind === 'link') return `link to ${after.target}`;
  if (before?.kind === 'link') return `was a link to ${before.target}`;
  if (!before || !after) return (before ?? after)?.kind === 'folder' ? 'empty folder' : undefined;
  if (before.kind !== after.kind) return `was a ${before.kind}`;
  if (!('mode' in before && 'mode' in after) || before.mode === after.mode) return undefined;
  return `mode ${before.mode.toString(8)} → ${after.mode.toString(8)}`;
}

function diffOf(change: Change, compared: boolean, blobs: Blobs, environment: UndoEnvironment): FileDiff {
  const { path, before, after } = change;
  const gap = gapOf(change);
  const name = `${nameOf(environment.root, path)}${gap?.folder || (after ?? before)?.kind === 'folder' ? '/' : ''}`;
  const status = !before ? 'added' : after ? 'modified' : 'deleted';
  const bare = (note?: string): FileDiff => ({ path: name, status, added: 0, removed: 0, hunks: [], note });
  if (gap && change.intact) return bare();
  if (gap) return bare(`not covered by undo: ${explain(gap.why, environment.limits())}`);
  if (hashOf(before) === hashOf(after)) return bare(kindNote(change));
  if (!compared) return bare('not compared');
  if (!environment.canRead(path)) return bare('hidden by a deny rule');
  const contents = (version: Version | undefined): Buffer | undefined =>
    version?.kind === 'file' ? blobs.find(version.hash) : Buffer.alloc(0);
  const [old, now] = [contents(before), contents(after)];
  if (!old || !now) return bare('its saved copy is missing');
  const diff = diffFile(name, old, now);
  return { ...diff, status, note: [kindNote(change), diff.note].filter(Boolean).join('; ') || undefined };
}

/** For people: sorted by path, with moves recognised. `changes` holds one for each path. */
export async function diffsOf(
  changes: readonly Change[],
  blobs: Blobs,
  environment: UndoEnvironment,
): Promise<FileDiff[]> {
  const shown = noteworthy(changes).sort((a, b) => (a.path < b.path ? -1 : 1));
  const moves = movesIn(shown);
  const sources = new Set(moves.values());
  const diffs: FileDiff[] = [];
  await new Pace().each(shown, (change) => {
    if (sources.has(change)) return;
    const source = moves.get(change);
    const diff = diffOf(
      { ...change, before: (source ?? change).before },
      diffs.length < MOST_COMPARED,
      blobs,
      environment,
    );
    diffs.push(source ? { ...diff, status: 'moved', from: nameOf(environment.root, source.path) } : diff);
  });
  return diffs;
}
