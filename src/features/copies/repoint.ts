import fs from 'node:fs';
import path from 'node:path';
import { followLinks, isWithin } from '../../platform/fs/paths.ts';

/** The top of what is copied, and the top of its copy. */
export interface Route {
  from: string;
  to: string;
  /** What `from` is itself a copy of. The user's environment leads there. */
  source?: string;
}

/** Launchers, and the files by which Python finds a package that is installed as editable. */
const NAMES_ITS_PLACE =
  /\/\.?bin\/[^/]+$|\.(pth|egg-link)$|\/(__editable__[^/]*|_[^/]*_editable[^/]*)\.py$|\/pyvenv\.cfg$/;
const MAX_LAUNCHER_BYTES = 256 * 1024;

/** Matches a folder's path, but not that of `shop-2` beside `shop`, nor of `/other/shop` for `/shop`. */
export function pathPattern(folder: string): RegExp {
  return new RegExp(`(?<![\\w.-])${folder.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?![\\w-]|\\.\\w)`, 'g');
}

export function repointText(text: string, { from, to }: Route): string {
  return text.replace(pathPattern(from), () => to);
}

/** The contents that an installed file needs in the copy; undefined when its own will do. */
export function repointInstalled(file: string, size: number, route: Route): Buffer | undefined {
  if (size > MAX_LAUNCHER_BYTES || !NAMES_ITS_PLACE.test(file)) return undefined;
  const bytes = fs.readFileSync(file);
  return bytes.includes(route.from) && !bytes.includes(0) ? Buffer.from(repointText(String(bytes), route)) : undefined;
}

/** A link that leads into the original, by whatever way, leads to the same place in the copy. Others keep their target. */
export function repointLink(link: string, target: string, root: string): string {
  const folder = path.dirname(link);
  const named = path.resolve(folder, target);
  // Git would see a change in one that was merely spelt another way.
  if (!path.isAbsolute(target) && !target.includes('..')) return target;
  if (isWithin(root, named)) return path.relative(folder, named) || '.';
  try {
    const real = followLinks(named);
    return isWithin(root, real) ? path.relative(folder, real) || '.' : named;
  } catch {
    return named;
  }
}
