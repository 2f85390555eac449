import { createHash, webcrypto } from 'node:crypto';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { CairnError } from '../../../protocol/errors.ts';
import type { Database } from '../../../store/database.ts';

/** Anything larger is hashed and compressed off the main thread. */
const SMALL_BYTES = 128 * 1024;
const BATCH_BYTES = 512 * 1024;
const BATCH_BLOBS = 200;
const FAST = { level: 1 };

export const digest = (bytes: Buffer): string => createHash('sha256').update(bytes).digest('hex');

/** File contents, compressed and stored once under their hash. */
export class Blobs {
  private readonly db: Database;
  private readonly waiting = new Map<string, Buffer>();
  private waitingBytes = 0;

  constructor(db: Database) {
    this.db = db;
  }

  /** Resolves to the hash. The blob is safe only after `flush`. */
  async put(bytes: Buffer): Promise<string> {
    const small = bytes.length <= SMALL_BYTES;
    const hash = small ? digest(bytes) : Buffer.from(await webcrypto.subtle.digest('SHA-256', bytes)).toString('hex');
    if (this.waiting.has(hash) || this.has(hash)) return hash;
    const packed = small ? zlib.deflateRawSync(bytes, FAST) : await promisify(zlib.deflateRaw)(bytes, FAST);
    this.waiting.set(hash, packed);
    this.waitingBytes += packed.length;
    if (this.waitingBytes > BATCH_BYTES || this.waiting.size > BATCH_BLOBS) this.flush();
    return hash;
  }

  flush(): void {
    if (this.waiting.size === 0) return;
    this.db.transaction(() => {
      for (const [hash, packed] of this.waiting) this.db.run('INSERT OR IGNORE INTO blobs VALUES (?, ?)', hash, packed);
    });
    this.waiting.clear();
    this.waitingBytes = 0;
  }

  has(hash: string): boolean {
    return this.db.get('SELECT 1 FROM blobs WHERE hash = ?', hash) !== undefined;
  }

  /** Throws unless these are exactly the bytes that were saved. `file` is for the message. */
  get(hash: string, file: string): Buffer {
    const bytes = this.find(hash);
    if (bytes) return bytes;
    throw new CairnError(
      `The saved copy of ${file} is missing or damaged in ${this.db.file}, so nothing was changed. /checkpoints can restore other files one by one.`,
    );
  }

  find(hash: string): Buffer | undefined {
    const packed =
      this.waiting.get(hash) ?? this.db.get<{ data: Buffer }>('SELECT data FROM blobs WHERE hash = ?', hash)?.data;
    try {
      const bytes = packed && zlib.inflateRawSync(packed);
      return bytes && digest(bytes) === hash ? bytes : undefined;
    } catch {
      return undefined;
    }
  }
}
