import type { Blobs } from '../store/blobs.ts';
import { type Change, type Gap, gapOf, same, type Version } from '../store/version.ts';
import { merge } from './merge.ts';

const CONFLICT = 'conflict';

export interface Outcome {
  target?: Version;
  /** `target` overwrites somebody's later change. */
  conflict?: boolean;
  /** It must stay as it is, since a side was not saved. */
  gap?: Gap;
}

function pick<Value>(before: Value, after: Value, now: Value): Value | undefined {
  if (now === after) return before;
  return before === after || now === before ? now : undefined;
}

/** What a path should hold once a change is taken out of what it holds now. */
export async function takeOut(
  { path, before, after }: Change,
  now: Version | undefined,
  blobs: Blobs,
): Promise<Version | undefined | typeof CONFLICT> {
  if (same(now, after) || same(now, before) || (!now && after?.kind === 'unsaved')) return before;
  if (now?.kind === 'folder' && (!before || before.kind === 'folder')) {
    // A folder that somebody has made again, or given another mode, loses nothing.
    if (before?.kind === 'folder') return after ? now : before;
    if (after?.kind === 'folder') return undefined;
  }
  if (!now && before?.kind === 'folder' && after?.kind === 'folder') return undefined;
  if (before?.kind !== 'file' || after?.kind !== 'file' || now?.kind !== 'file') return CONFLICT;
  const mode = pick(before.mode, after.mode, now.mode);
  if (mode === undefined) return CONFLICT;
  const hash = pick(before.hash, after.hash, now.hash);
  if (hash) return { kind: 'file', mode, hash };
  const merged = merge(blobs.get(after.hash, path), blobs.get(now.hash, path), blobs.get(before.hash, path));
  return merged ? { kind: 'file', mode, hash: await blobs.put(merged) } : CONFLICT;
}

/** The same for a path's changes, oldest first. */
export async function takeOutAll(chain: readonly Change[], now: Version | undefined, blobs: Blobs): Promise<Outcome> {
  let [target, conflict] = [now, false];
  for (const change of chain.toReversed()) {
    const gap = gapOf(change);
    if (gap && (change.before?.kind === 'unsaved' || !change.before || now?.kind === 'unsaved'))
      return { target: now, gap: change.before || now ? gap : undefined };
    const result = await takeOut(change, target, blobs);
    conflict ||= result === CONFLICT;
    target = result === CONFLICT ? change.before : result;
  }
  return { target, conflict };
}
