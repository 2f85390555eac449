import fs from 'node:fs';
import { basename, dirname } from 'node:path';

/** Where names ignore case, `a` can be opened after it has become `A`. Only a folder's listing tells them apart. */
export class Spelling {
  private readonly listings = new Map<string, Set<string> | undefined>();

  /** False only when the folder can be listed, and has no name spelt this way. */
  isExact(path: string): boolean {
    const folder = dirname(path);
    if (!this.listings.has(folder)) this.listings.set(folder, namesIn(folder));
    return path === '/' || (this.listings.get(folder)?.has(basename(path).normalize()) ?? true);
  }
}

function namesIn(folder: string): Set<string> | undefined {
  try {
    return new Set(fs.readdirSync(folder).map((name) => name.normalize()));
  } catch {
    return undefined;
  }
}
