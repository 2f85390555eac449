import fs from 'node:fs';
import path from 'node:path';
import { CairnError } from '../../protocol/errors.ts';

/**
 * Puts bytes at a resolved path and reads them back. `before` is what the file holds, if it exists.
 * A failure leaves it as it was. Synchronous, so that an interrupt cannot land halfway.
 */
export function saveFile(file: string, before: Buffer | undefined, after: Buffer): void {
  if (before) overwrite(file, before, after);
  else create(file, after);
  if (!fs.readFileSync(file).equals(after)) {
    throw new CairnError(`${file} does not hold what was just written. Another program may be changing it.`);
  }
}

function create(file: string, bytes: Buffer): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const descriptor = fs.openSync(file, 'wx');
  try {
    writeRange(descriptor, bytes, 0, bytes.length);
  } catch (error) {
    fs.rmSync(file, { force: true });
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** In place, because renaming a copy over the file would lose its hard links, owner and attributes. */
function overwrite(file: string, before: Buffer, after: Buffer): void {
  const descriptor = fs.openSync(file, 'r+');
  try {
    // Growth comes first, so that a full disk stops the write before any old byte is touched.
    writeRange(descriptor, after, before.length, after.length);
    writeRange(descriptor, after, 0, Math.min(before.length, after.length));
    fs.ftruncateSync(descriptor, after.length);
  } catch (error) {
    fs.ftruncateSync(descriptor, before.length);
    writeRange(descriptor, before, 0, before.length);
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

function writeRange(descriptor: number, bytes: Buffer, from: number, to: number): void {
  for (let at = from; at < to; ) at += fs.writeSync(descriptor, bytes, at, to - at, at);
}
