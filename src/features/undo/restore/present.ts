import fs from 'node:fs';
import { dirname } from 'node:path';
import { statEntry } from '../../../platform/fs/paths.ts';
import { codeOf } from '../../../protocol/errors.ts';
import { readRegular } from '../record/capture.ts';
import { Spelling } from '../record/spelling.ts';
import { linkVersion } from '../record/walk.ts';
import type { Blobs } from '../store/blobs.ts';
import type { Limits, Version } from '../store/version.ts';

/** What paths hold now, read afresh and saved, so that whatever a reversal replaces can be brought back. */
export class Present {
  private readonly blobs: Blobs;
  private readonly limits: Limits;
  private readonly spelling = new Spelling();
  private readonly seen = new Map<string, Version | undefined>();

  constructor(blobs: Blobs, limits: Limits) {
    this.blobs = blobs;
    this.limits = limits;
  }

  /** Nothing is at a path whose folder has become a link, wherever the link leads. */
  async at(path: string): Promise<Version | undefined> {
    if (!this.seen.has(path)) {
      const reachable = path === '/' || (await this.at(dirname(path)))?.kind === 'folder';
      this.seen.set(path, reachable ? await this.read(path) : undefined);
    }
    return this.seen.get(path);
  }

  private async read(path: string): Promise<Version | undefined> {
    let bytes: Buffer;
    let mode: number;
    try {
      const stats = statEntry(path);
      if (!stats || !this.spelling.isExact(path)) return undefined;
      mode = stats.mode & 0o7777;
      if (path.endsWith('/.git')) return { kind: 'unsaved', why: 'git', folder: stats.isDirectory() };
      if (stats.isDirectory()) return { kind: 'folder', mode };
      if (stats.isSymbolicLink()) return linkVersion(path);
      if (!stats.isFile()) return { kind: 'unsaved', why: 'special', folder: false };
      if (stats.size > this.limits.fileBytes) return { kind: 'unsaved', why: 'large', folder: false };
      bytes = await readOwn(path, mode);
    } catch {
      return { kind: 'unsaved', why: 'unreadable', folder: false };
    }
    return { kind: 'file', mode, hash: await this.blobs.put(bytes) };
  }
}

/** Even after `chmod 000`, which could otherwise not be undone. */
async function readOwn(file: string, mode: number): Promise<Buffer> {
  try {
    return await readRegular(file);
  } catch (error) {
    if (codeOf(error) !== 'EACCES') throw error;
    fs.chmodSync(file, mode | 0o400);
    return readRegular(file).finally(() => fs.chmodSync(file, mode));
  }
}
