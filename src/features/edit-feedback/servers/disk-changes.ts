import fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { listFiles } from '../../../platform/fs/files.ts';

/** Past this many, looking at every file would cost each edit too much. */
const MAX_WATCHED = 20_000;
const [CREATED, CHANGED, DELETED] = [1, 2, 3];

export interface FileEvent {
  uri: string;
  type: number;
}

function stampOf(file: string): string | undefined {
  try {
    const { ctimeMs, size } = fs.statSync(file);
    return `${ctimeMs} ${size}`;
  } catch {
    return undefined;
  }
}

/**
 * Servers count on their editor to watch the disk. Without that, a module that a command has just made is "not found".
 * Comparing before each check needs no watcher, and cannot be late.
 */
export class DiskChanges {
  private readonly root: string;
  private stamps?: Map<string, string | undefined>;

  constructor(root: string) {
    this.root = root;
  }

  /** What has happened to the files that are not ignored since the last call. The first call finds nothing. */
  async take(signal: AbortSignal): Promise<FileEvent[]> {
    const files = (await listFiles(this.root, signal)).map((name) => join(this.root, name));
    const stamps = new Map(files.map((file) => [file, files.length > MAX_WATCHED ? '' : stampOf(file)]));
    const old = this.stamps ?? stamps;
    this.stamps = stamps;
    return [...new Set([...old.keys(), ...files])]
      .filter((file) => old.get(file) !== stamps.get(file))
      .map((file) => fileEvent(file, old.has(file), stamps.has(file)));
  }
}

export function fileEvent(file: string, existed: boolean, exists: boolean): FileEvent {
  return { uri: pathToFileURL(file).href, type: exists ? (existed ? CHANGED : CREATED) : DELETED };
}
