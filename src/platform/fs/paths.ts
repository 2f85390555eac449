import fs from 'node:fs';
import path from 'node:path';
import { CairnError, codeOf } from '../../protocol/errors.ts';

/** Linux gives up after as many. */
const MAX_LINKS = 40;
const MAX_PATH_LENGTH = 4096;

/**
 * Where an absolute path leads, even when its end is missing. It must not have been normalised:
 * `link/..` is the parent of the link's target. Throws on a loop of links.
 */
export function followLinks(absolute: string): string {
  if (absolute.includes('\0')) throw new CairnError('A path cannot hold a NUL character.');
  const tooLong = (): CairnError => new CairnError(`The path ${absolute.slice(0, 80)}… is too long.`);
  if (absolute.length > MAX_PATH_LENGTH) throw tooLong();
  let links = 0;
  const follow = (current: string): string => {
    try {
      return fs.realpathSync.native(current);
    } catch (error) {
      if (codeOf(error) === 'ELOOP' || links > MAX_LINKS)
        throw new CairnError(`${absolute} leads into a loop of links.`);
      if (codeOf(error) === 'ENAMETOOLONG') throw tooLong();
    }
    const folder = follow(path.dirname(current));
    const entry = path.join(folder, path.basename(current));
    const target = linkTarget(entry);
    if (target === undefined) return entry;
    links += 1;
    return follow(path.isAbsolute(target) ? target : `${folder}/${target}`);
  };
  return follow(absolute);
}

/** What a symbolic link holds; undefined for anything else. */
export function linkTarget(file: string): string | undefined {
  try {
    return fs.readlinkSync(file);
  } catch {
    return undefined;
  }
}

/** The absolute path of a name in its folder: links are resolved, except a last one. */
export function entryPath(resolve: (path: string) => string, given: string): string {
  if (/^~\/*$/.test(given)) return resolve(given);
  return path.join(resolve(path.dirname(given)), path.basename(given));
}

/** Whether `file` is `folder` or lies under it. Both are absolute and normalised. */
export function isWithin(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Undefined when nothing is there. A last link is described, not followed. */
export function statEntry(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}
