import fs from 'node:fs';
import { isUnsettled } from './snapshot.ts';

export function pathsIn(folder: string, names: readonly string[]): string[] {
  // Joined rather than added, so that each is one flat string from the start.
  return names.map((name) => [folder === '/' ? '' : folder, name].join('/'));
}

/** The paths in folders, read again only when a folder's times move. */
export class Listings {
  private readonly known = new Map<string, { paths: string[]; ino: number; mtimeMs: number; ctimeMs: number }>();

  read(folder: string, { ino, mtimeMs, ctimeMs }: fs.Stats): string[] {
    const known = this.known.get(folder);
    if (known?.ctimeMs === ctimeMs && known.mtimeMs === mtimeMs && known.ino === ino) return known.paths;
    // FAT and some network mounts keep coarse times, and may not move a folder's times at all.
    const trusted = ctimeMs % 10 !== 0 && !isUnsettled(ctimeMs);
    const paths = pathsIn(folder, fs.readdirSync(folder));
    if (trusted) this.known.set(folder, { paths, ino, mtimeMs, ctimeMs });
    return paths;
  }
}
