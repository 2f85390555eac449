import { once } from 'node:events';
import zlib from 'node:zlib';
import type { Pace } from './pace.ts';
import { type FileRecord, Snapshot } from './snapshot.ts';

const PIECE_LENGTH = 64 * 1024;

/** One line for each entry, so that both directions can be done in pieces. Packed, it is quick to write. */
export async function encodeSnapshot(snapshot: Snapshot, pace: Pace): Promise<Buffer> {
  const packer = zlib.createGzip({ level: 1, chunkSize: PIECE_LENGTH });
  const packed = packer.toArray();
  let lines = '';
  for (const pair of snapshot) {
    lines += `${JSON.stringify(pair)}\n`;
    if (lines.length < PIECE_LENGTH) continue;
    if (!packer.write(lines)) await once(packer, 'drain');
    if (pace.due) await pace.rest();
    lines = '';
  }
  packer.end(lines);
  return Buffer.concat(await packed);
}

/** Undefined when it is damaged. Entries were typed when they were written, so they are not validated again. */
export async function decodeSnapshot(packed: Buffer, pace: Pace): Promise<Snapshot | undefined> {
  const snapshot = new Snapshot();
  let rest = '';
  try {
    for await (const piece of zlib.createGunzip({ chunkSize: PIECE_LENGTH }).setEncoding('utf8').end(packed)) {
      const lines = `${rest}${piece}`.split('\n');
      rest = lines.pop() ?? '';
      await pace.each(lines, (line) => {
        const [path, entry]: [string, FileRecord] = JSON.parse(line);
        snapshot.set(path, entry);
      });
    }
  } catch {
    // If it was an interrupt, this throws it again.
    await pace.rest();
    return undefined;
  }
  return snapshot.size > 0 ? snapshot : undefined;
}

/** An encoded snapshot as JSON text, which is empty when it is damaged. */
export function snapshotText(packed: Buffer): string {
  try {
    return String(zlib.gunzipSync(packed));
  } catch {
    return '';
  }
}
