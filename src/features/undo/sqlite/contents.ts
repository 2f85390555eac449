import { type Blobs, digest } from '../store/blobs.ts';
import type { Version } from '../store/version.ts';

/** What each member holds at one moment, in the order of `membersOf`. */
export type State = Array<Version | undefined>;

const WAL_HEADER = 32;
const FRAME_HEADER = 24;

type Checksum = [number, number];

function addUp(bytes: Buffer, [first, second]: Checksum, bigEndian: boolean): Checksum {
  const word = (at: number): number => (bigEndian ? bytes.readUInt32BE(at) : bytes.readUInt32LE(at));
  for (let at = 0; at + 8 <= bytes.length; at += 8) {
    first = (first + word(at) + second) >>> 0;
    second = (second + word(at + 4) + first) >>> 0;
  }
  return [first, second];
}

/** The frames of a write-ahead log up to its last commit. Those of an earlier use of the file fail their checksum. */
function committedFrames(wal: Buffer): Buffer[] {
  if (wal.length < WAL_HEADER) return [];
  const bigEndian = wal.readUInt32BE(0) % 2 === 1;
  const length = FRAME_HEADER + wal.readUInt32BE(8);
  const frames: Buffer[] = [];
  let sum = addUp(wal.subarray(0, 24), [0, 0], bigEndian);
  for (let at = WAL_HEADER; at + length <= wal.length; at += length) {
    const frame = wal.subarray(at, at + length);
    sum = addUp(frame.subarray(FRAME_HEADER), addUp(frame.subarray(0, 8), sum, bigEndian), bigEndian);
    if (frame.readUInt32BE(0) === 0 || sum[0] !== frame.readUInt32BE(16) || sum[1] !== frame.readUInt32BE(20)) break;
    frames.push(frame);
  }
  return frames.slice(0, frames.findLastIndex((frame) => frame.readUInt32BE(4) > 0) + 1);
}

/** The bytes that the database will have once its last connection has closed. */
function folded(database: Buffer, wal: Buffer): Buffer {
  const frames = committedFrames(wal);
  const commit = frames.at(-1);
  if (!commit) return database;
  const pageSize = commit.length - FRAME_HEADER;
  const result = Buffer.alloc(Math.min(commit.readUInt32BE(4) * pageSize, database.length + wal.length));
  database.copy(result);
  for (const frame of frames) {
    const at = (frame.readUInt32BE(0) - 1) * pageSize;
    if (at < result.length) frame.copy(result, at, FRAME_HEADER);
  }
  return result;
}

/**
 * Equal for two states that hold the same data, so that closing a program, which only moves pages from the log into
 * the database, does not count as a change. A state that was not saved equals no other.
 */
export function fingerprintOf(state: State, blobs: Blobs): string | symbol {
  const [database, journal, , wal] = state;
  if (!database) return 'absent';
  const [main, undone, logged] = [database, journal, wal].map((version) =>
    version ? (version.kind === 'file' ? blobs.find(version.hash) : undefined) : Buffer.alloc(0),
  );
  if (database.kind === 'link') return `link ${database.target}`;
  if (database.kind !== 'file' || !main || !undone || !logged) return Symbol('unknown');
  // A journal that is empty, or begins with a zero, has nothing to roll back.
  return `${database.mode} ${digest(folded(main, logged))} ${undone[0] ? digest(undone) : ''}`;
}
