import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { followLinks, statEntry } from '../../platform/fs/paths.ts';
import { saveFile } from '../../platform/fs/save.ts';
import { merge } from '../undo/index.ts';

/** What is at a path. A link's `bytes` are its target. Undefined stands for nothing, and for a folder. */
export type Version = { kind: 'file' | 'link'; bytes: Buffer; executable: boolean } | undefined;

export const CONFLICT = Symbol('conflict');

/** `top` has its links resolved. What lies beyond a link is not at this path. */
export function readVersion(top: string, name: string): Version {
  const file = path.join(top, name);
  const stats = followLinks(path.dirname(file)) === path.dirname(file) ? statEntry(file) : undefined;
  if (stats?.isSymbolicLink()) return { kind: 'link', bytes: fs.readlinkSync(file, 'buffer'), executable: false };
  return stats?.isFile()
    ? { kind: 'file', bytes: fs.readFileSync(file), executable: Boolean(stats.mode & 0o100) }
    : undefined;
}

/** `present` is what is there now. A new file gets the permissions of `mode`. */
export function writeVersion(file: string, present: Version, version: Version, mode: number = 0o666): void {
  const inPlace = present?.kind === 'file' && version?.kind === 'file';
  if (present && !inPlace) fs.rmSync(file);
  if (!version) return;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  if (version.kind === 'link') {
    fs.symlinkSync(version.bytes, file);
    return;
  }
  saveFile(file, inPlace ? present.bytes : undefined, version.bytes);
  const allowed = fs.statSync(file).mode & (inPlace ? 0o7777 : mode | 0o600);
  if (!inPlace || present.executable !== version.executable)
    fs.chmodSync(file, version.executable ? allowed | ((allowed & 0o444) >> 2) : allowed & ~0o111);
}

export function isSame(a: Version, b: Version): boolean {
  return a && b ? a.kind === b.kind && a.executable === b.executable && a.bytes.equals(b.bytes) : a === b;
}

export function hashOf(version: Version): string {
  return version
    ? createHash('sha1').update(`${version.kind} ${version.executable}`).update(version.bytes).digest('hex')
    : 'none';
}

/** Both sides' changes to `base`. */
export function mergeVersions(base: Version, ours: Version, theirs: Version): Version | typeof CONFLICT {
  if (isSame(ours, base) || isSame(ours, theirs)) return theirs;
  if (isSame(theirs, base)) return ours;
  if (base?.kind !== 'file' || ours?.kind !== 'file' || theirs?.kind !== 'file') return CONFLICT;
  const sole = ours.bytes.equals(base.bytes) ? theirs : theirs.bytes.equals(base.bytes) ? ours : undefined;
  const bytes = sole?.bytes ?? merge(base.bytes, ours.bytes, theirs.bytes);
  const executable = theirs.executable === base.executable ? ours.executable : theirs.executable;
  return bytes ? { kind: 'file', bytes, executable } : CONFLICT;
}
