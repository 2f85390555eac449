import fs from 'node:fs';
import { isUnsettled } from './snapshot.ts';

export interface Listing {
  names: string[];
  paths: string[];
}

export function listingOf(folder: string, names: string[]): Listing {
  return { names, paths: names.map((name) => (folder === '/' ? `/${name}` : `${folder}/${name}`)) };
}

/** Folders' contents, read again only when a folder's times move. Their path strings are reused too. */
export class Listings {
  private readonly known = new Map<string, Listing & { stamp: string }>();

  read(folder: string, { ino, mtimeMs, ctimeMs }: fs.Stats): Listing {
    const stamp = `${ino} ${mtimeMs} ${ctimeMs}`;
    const known = this.known.get(folder);
    if (known?.stamp === stamp) return known;
    // FAT and some network mounts keep coarse times, and may not move a folder's times at all.
    const trusted = ctimeMs % 10 !== 0 && !isUnsettled(ctimeMs);
    const listing = listingOf(folder, fs.readdirSync(folder));
    if (trusted) this.known.set(folder, { ...listing, stamp });
    return listing;
  }
}
