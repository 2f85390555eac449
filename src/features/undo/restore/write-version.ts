import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { statsOf } from '../../../platform/fs/entries.ts';
import { statEntry } from '../../../platform/fs/paths.ts';
import { saveFile } from '../../../platform/fs/save.ts';
import { type Blobs, digest } from '../store/blobs.ts';
import { type Change, hashOf, type Version } from '../store/version.ts';

/** A file is written under this name and then renamed, so that being killed leaves no half of one. */
const SCRATCH_NAME = '.cairn-undo.tmp';

export function removeScratch(changes: readonly Change[]): void {
  for (const folder of new Set(changes.map(({ path }) => dirname(path)))) {
    const scratch = join(folder, SCRATCH_NAME);
    if (statsOf(scratch)) fs.rmSync(scratch, { force: true });
  }
}

/**
 * A long undo leaves time to save a file after the plan has copied it. One with other hard links is not judged, since
 * this undo may have written it under another name, and neither is one that cannot be read.
 */
export function checkUnchanged(path: string, planned: Version | undefined): void {
  const stats = statEntry(path);
  if (!stats?.isFile() || stats.nlink > 1) return;
  let bytes: Buffer;
  try {
    bytes = fs.readFileSync(path);
  } catch {
    return;
  }
  if (digest(bytes) !== hashOf(planned)) throw new Error(`${path} has just been changed by another program`);
}

/** Puts in place the file or link that a change ends with. */
export function writeVersion(change: Change, blobs: Blobs): void {
  const { path, after } = change;
  if (after?.kind === 'file') writeFile(change, after.mode, blobs.get(after.hash, path));
  else if (after?.kind === 'link') replace(path, (scratch) => fs.symlinkSync(after.target, scratch));
}

/** Makes a path another name of its twin again, if the two are alike. Where that fails, it stays a copy. */
export function relink(path: string, twin: string): void {
  try {
    const [a, b] = [fs.lstatSync(path), fs.lstatSync(twin)];
    if (!a.isFile() || a.mode !== b.mode || a.size !== b.size || a.ino === b.ino) return;
    if (fs.readFileSync(path).equals(fs.readFileSync(twin))) replace(path, (scratch) => fs.linkSync(twin, scratch));
  } catch {
    // Its bytes are back all the same.
  }
}

function replace(path: string, create: (scratch: string) => void): void {
  const scratch = join(dirname(path), SCRATCH_NAME);
  try {
    create(scratch);
    fs.renameSync(scratch, path);
  } catch (error) {
    fs.rmSync(scratch, { force: true });
    throw error;
  }
}

function writeFile({ path, before, after, relinked }: Change, mode: number, bytes: Buffer): void {
  const stats = before?.kind === 'file' ? statEntry(path) : undefined;
  const sameBytes = hashOf(before) === hashOf(after);
  // Renaming a copy over a file would lose its hard links and its owner.
  const inPlace = stats && !relinked && (sameBytes || stats.nlink > 1 || stats.uid !== process.getuid?.());
  if (!inPlace) {
    replace(path, (scratch) => {
      fs.writeFileSync(scratch, bytes, { flag: 'wx', mode: 0o600 });
      fs.chmodSync(scratch, mode);
    });
    return;
  }
  if (!sameBytes) {
    if ((stats.mode & 0o600) !== 0o600) fs.chmodSync(path, stats.mode | 0o600);
    saveFile(path, fs.readFileSync(path), bytes);
  }
  if ((fs.lstatSync(path).mode & 0o7777) !== mode) fs.chmodSync(path, mode);
}
