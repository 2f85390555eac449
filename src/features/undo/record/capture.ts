import fs from 'node:fs';
import { promisify } from 'node:util';
import { codeOf } from '../../../protocol/errors.ts';
import { candidatesFor, hasMark, isDatabaseNow } from '../sqlite/members.ts';
import { discardIfTorn } from '../sqlite/record.ts';
import type { Blobs } from '../store/blobs.ts';
import type { Pace } from './pace.ts';
import { type FileRecord, isUnsettled, type Snapshot } from './snapshot.ts';
import type { Walked } from './walk.ts';

const SMALL_BYTES = 512 * 1024;
const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;

/** Throws if a link or a pipe has taken the file's place. */
export async function readRegular(file: string): Promise<Buffer> {
  const descriptor = fs.openSync(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  try {
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile()) throw new Error(`${file} is no longer a file.`);
    return stats.size <= SMALL_BYTES ? fs.readFileSync(descriptor) : await promisify(fs.readFile)(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** A file that only lost its read permission still holds what it held. */
function unreadable(entry: FileRecord, old: FileRecord | undefined, mode: number): FileRecord {
  const untouched = old && old.ino === entry.ino && old.size === entry.size && old.mtime === entry.mtime;
  if (untouched && old.version.kind === 'file') return { ...entry, version: { ...old.version, mode } };
  return { ...entry, version: { kind: 'unsaved', why: 'unreadable', folder: false } };
}

/** Saves the files that a walk left unread, which completes its snapshot. */
export async function capture(
  walked: Walked,
  known: Snapshot | undefined,
  blobs: Blobs,
  pace: Pace,
): Promise<Snapshot> {
  const { snapshot, unread } = walked;
  const databases = new Set<string>();
  for (const file of unread) {
    if (pace.due) await pace.rest();
    const entry = snapshot.get(file);
    if (entry?.version.kind !== 'file') continue;
    const [stem = file] = candidatesFor(file);
    if (stem !== file && isDatabaseNow(stem)) databases.add(stem);
    const { mode } = entry.version;
    const unsettled = isUnsettled(entry.ctime);
    let bytes: Buffer;
    try {
      bytes = await readRegular(file);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') snapshot.delete(file);
      else snapshot.set(file, unreadable(entry, known?.get(file), mode));
      continue;
    }
    if (hasMark(file, file, bytes)) databases.add(file);
    // Filled in rather than copied: entries of one shape keep the next walk fast.
    entry.version = { kind: 'file', mode, hash: await blobs.put(bytes) };
    if (unsettled) entry.unsettled = true;
  }
  await pace.each(databases, (database) => discardIfTorn(database, snapshot));
  blobs.flush();
  return snapshot;
}
