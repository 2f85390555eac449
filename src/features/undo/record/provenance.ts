import { basename, dirname, relative } from 'node:path';
import picomatch from 'picomatch';
import type { ActiveCall } from '../../../protocol/turn.ts';
import { type Change, gapOf, hashOf } from '../store/version.ts';
import { type FileRecord, gapsIn, type Snapshot, sameIdentity } from './snapshot.ts';

/** How far a file's times can lag behind the clock. */
const CLOCK_SLACK_MS = 30;
const OUTSIDE = /(^|[\s=>])["']?(~|\$HOME|\.\.(\/|\s|$)|\/(?!dev\/)\w)/;
const TAKES = /(^|[\s;&|(])(mv|rm|cp|cat|rsync|tar|unzip|gunzip|bunzip2|unxz)\s/;
const MOST_GLOBS = 50;

/** A command, or another call that can change anything. */
export interface Witness {
  /** Its command line, or else its arguments. */
  text: string;
  root: string;
  began: number;
}

export function textOfCall({ touches, args }: ActiveCall): string {
  return touches.command ?? JSON.stringify(args) ?? '';
}

export function wordsIn(text: string): string[] {
  return text.split(/[\s;&|<>()='"`:]+/);
}

export function reachesOutside(command: string): boolean {
  return OUTSIDE.test(command);
}

/** Whether a text names a file by its own name or a glob, or a new file by one of its folders. */
function namer({ text, root }: Witness): (path: string, isNew: boolean) => boolean {
  const words = new Set(wordsIn(text).map((word) => word.replace(/^\.\/|\/$/g, '')));
  const globs = [...words].filter((word) => word.length < 200 && /[*?{]/.test(word) && /^[\w./*?{},-]+$/.test(word));
  const matches = picomatch(
    globs.slice(0, MOST_GLOBS).map((glob) => `**/${glob}`),
    { dot: true },
  );
  const names = new Set([...words].map((word) => basename(word)));
  return (path, isNew) => {
    const [name, inside] = [basename(path), relative(root, path)];
    if (names.has(name) || (/[^\w.-]/.test(name) && text.includes(name)) || matches(inside)) return true;
    return isNew && dirname(inside) !== '.' && words.has(dirname(inside));
  };
}

/** Such a command may have copied, changed or unpacked a file on its way in, which leaves no trace of its age. */
function mayHaveTaken({ text }: Witness, changes: readonly Change[], before: Snapshot): boolean {
  if (!TAKES.test(text)) return false;
  const emptied = changes.some((change) => change.before?.kind === 'unsaved' && gapOf(change)?.why !== 'git');
  return emptied || reachesOutside(text) || gapsIn(before).some(({ path }) => text.includes(`${basename(path)}/`));
}

/** Marks the bytes that the call cannot be shown to have made, of which an undo must not destroy the only copy. */
export function noteProvenance(changes: readonly Change[], before: Snapshot, after: Snapshot, witness: Witness): void {
  const written = changes.filter((change) => hashOf(change.after) && hashOf(change.after) !== hashOf(change.before));
  if (written.length === 0) return;
  const longAgo = witness.began - CLOCK_SLACK_MS;
  const isOlder = ({ born, mtime }: FileRecord): boolean => Math.min(born || mtime, mtime) < longAgo;
  const [taken, isNamed] = [mayHaveTaken(witness, changes, before), namer(witness)];
  const [edited, suspects] = [new Map<number, FileRecord>(), new Map<string | undefined, Change[]>()];
  for (const { path } of changes) {
    const old = before.get(path);
    if (old && hashOf(old.version)) edited.set(old.ino, old);
  }
  for (const change of written) {
    const [old, now] = [before.get(change.from ?? change.path), after.get(change.path)];
    if (!now || (change.from && old && hashOf(old.version) === hashOf(change.after))) continue;
    const namesake = edited.get(now.ino);
    const wasHere = namesake && sameIdentity(namesake, now) && (old?.ino === now.ino || now.linked);
    const hash = hashOf(change.after);
    if (!wasHere && !now.linked && now.born && now.born < longAgo) change.foreign = 'older';
    else if (now.size > 0 && !wasHere && (taken || isOlder(now))) {
      if (!suspects.get(hash)?.push(change)) suspects.set(hash, [change]);
    } else if (before.has(dirname(change.path)) && !change.from && !now.linked && !isNamed(change.path, !old))
      change.foreign = 'unnamed';
  }
  if (suspects.size === 0) return;
  // A copy of something in the workspace is not the only one.
  for (const group of before.groups.values())
    for (const { version } of group.values()) suspects.delete(hashOf(version));
  for (const change of [...suspects.values()].flat()) {
    const now = after.get(change.path);
    change.foreign = now && isOlder(now) ? 'older' : 'brought';
  }
}
