import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { codeOf } from '../../protocol/errors.ts';
import { statEntry } from './paths.ts';

/** A larger file is never held whole, and is known by its size and time instead of its content. */
export const MAX_FILE_BYTES = 16 * 1024 * 1024;

/** The fingerprint of a file that holds these bytes. */
export function fingerprintOf(bytes: Buffer | string): string {
  return createHash('sha256').update(bytes).digest('base64url');
}

/** The fingerprint of what is at a resolved path. A folder's covers the names directly in it. */
export async function fingerprintAt(file: string): Promise<string> {
  try {
    const stats = statEntry(file);
    if (!stats) return 'missing';
    if (stats.isDirectory()) return `folder:${fingerprintOf((await fs.promises.readdir(file)).sort().join('/'))}`;
    if (!stats.isFile()) return 'special';
    if (stats.size > MAX_FILE_BYTES) return `large:${stats.ino}:${stats.size}:${stats.mtimeMs}`;
    return fingerprintOf(await fs.promises.readFile(file));
  } catch (error) {
    return `unreadable:${codeOf(error)}`;
  }
}
