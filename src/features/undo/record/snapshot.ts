import { promisify } from 'node:util';
import zlib from 'node:zlib';
import type { Gap, GapReason, Version } from '../store/version.ts';
import type { Pace } from './pace.ts';

const PIECE_LENGTH = 512 * 1024;

/** One path as a walk found it. Snapshots share the entries that did not change, so none is altered once read. */
export interface FileRecord {
  /** A file's hash is empty until it has been read. */
  version: Version;
  size: number;
  mtime: number;
  ctime: number;
  ino: number;
  /** It changed so shortly before it was read that another change might not move its times. */
  unsettled?: boolean;
  /** A folder of which only these names were looked for. Nothing is known of the rest. */
  partial?: { why: GapReason; names: string[] };
}

/** By absolute path. A path is proven absent when its folder is here, and was listed in full or searched for it. */
export type Snapshot = Map<string, FileRecord>;

export function sameStamp(a: FileRecord, b: FileRecord): boolean {
  return a.size === b.size && a.mtime === b.mtime && a.ctime === b.ctime && a.ino === b.ino;
}

/** A file system's clock ticks every few milliseconds, or on an old one every second or two. */
export function isUnsettled(ctime: number): boolean {
  return Date.now() - ctime < (ctime % 1000 === 0 ? 2500 : 50);
}

export function gapsIn(snapshot: Snapshot): Gap[] {
  const gaps: Gap[] = [];
  snapshot.forEach(({ version, partial }, path) => {
    if (partial) gaps.push({ path, why: partial.why, folder: true });
    else if (version.kind === 'unsaved' && version.why !== 'git' && version.why !== 'special')
      gaps.push({ path, why: version.why, folder: version.folder });
  });
  return gaps;
}

/** A path with its entry, or alone when it is gone. */
export type Difference = [path: string, entry?: FileRecord];

export function differences(base: Snapshot, next: Snapshot): Difference[] {
  const found: Difference[] = [];
  let shared = 0;
  next.forEach((entry, path) => {
    const old = base.get(path);
    if (old) shared += 1;
    if (old !== entry) found.push([path, entry]);
  });
  if (shared < base.size) for (const path of base.keys()) if (!next.has(path)) found.push([path]);
  return found;
}

export function withDifferences(base: Snapshot, found: readonly Difference[]): Snapshot {
  const next = new Map(base);
  for (const [path, entry] of found) {
    if (entry) next.set(path, entry);
    else next.delete(path);
  }
  return next;
}

/** One line for each entry, so that both directions can be done in slices. Packed, it is quick to write. */
export async function encodeSnapshot(snapshot: Snapshot, pace: Pace): Promise<Buffer> {
  const packer = zlib.createGzip({ level: 1, chunkSize: PIECE_LENGTH });
  let lines = '';
  await pace.each(snapshot, (pair) => {
    lines += `${JSON.stringify(pair)}\n`;
    if (lines.length < PIECE_LENGTH) return;
    packer.write(lines);
    lines = '';
  });
  packer.end(lines);
  return Buffer.concat(await packer.toArray());
}

/** Undefined when it is damaged. Entries were typed when they were written, so they are not validated again. */
export async function decodeSnapshot(packed: Buffer, pace: Pace): Promise<Snapshot | undefined> {
  const text = await promisify(zlib.gunzip)(packed, { chunkSize: PIECE_LENGTH }).then(String, () => undefined);
  if (text === undefined) return undefined;
  const snapshot: Snapshot = new Map();
  await pace.each(text.split('\n').slice(0, -1), (line) => {
    const [path, entry]: [string, FileRecord] = JSON.parse(line);
    snapshot.set(path, entry);
  });
  return snapshot;
}

/** An encoded snapshot as JSON text, which is empty when it is damaged. */
export function snapshotText(packed: Buffer): string {
  try {
    return String(zlib.gunzipSync(packed));
  } catch {
    return '';
  }
}
