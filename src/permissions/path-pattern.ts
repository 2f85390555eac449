import { dirname, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { isWithin } from '../platform/fs/paths.ts';
import type { Workspace } from '../protocol/workspace.ts';

/** Tests an absolute path. A pattern that matches a folder matches all that is in it. */
export type PathTest = (path: string) => boolean;

/** The absolute path as it was named, with its links left in. */
export function namedPath(workspace: Workspace, path: string): string {
  return /^~(\/|$)/.test(path) ? resolve(workspace.resolve('~/'), path.slice(2)) : resolve(workspace.root, path);
}

/** Where a path leads. One that cannot be followed (too long, a loop of links) cannot be opened, so its name will do. */
export function resolvedPath(workspace: Workspace, path: string): string {
  try {
    return workspace.resolve(path);
  } catch {
    return namedPath(workspace, path);
  }
}

export function escapePattern(path: string): string {
  return path.replace(/[\\*?[\]{}]/g, '\\$&');
}

/**
 * Patterns read as in .gitignore: one with no slash matches at any depth, and any other starts at the root, `~/` or
 * `/`. A deny pattern is read as widely as it could be meant, and an allow pattern as narrowly.
 */
export function pathTest(pattern: string, list: 'allow' | 'deny', workspace: Workspace): PathTest {
  const wide = list === 'deny';
  const trimmed = pattern.replace(/(?<=.)\/+$/, '');
  if (trimmed.startsWith('**/') || !/\/|^(~|\.\.?)$/.test(trimmed)) {
    const matches = globTest(`**/${trimmed}`, wide);
    const below = (path: string): string => relative(workspace.root, path).replace(/^(\.\.(\/|$))+/, '') || '_';
    return (path) => (wide || workspace.contains(path)) && matches(below(path));
  }

  const segments = trimmed.split('/');
  const firstGlob = segments.findIndex((segment) => /[*?[{]/.test(segment.replace(/\\./g, '')));
  const glob = firstGlob < 0 ? '' : segments.splice(firstGlob).join('/');
  const start = segments.length === 0 ? '.' : `${segments.join('/').replace(/\\(.)/g, '$1')}/`;
  const named = namedPath(workspace, start);
  const bases = [named];
  // An allow rule for a folder of the project must not follow a link out of it.
  if (wide || !isWithin(workspace.root, named)) bases.push(resolvedPath(workspace, named));
  if (wide && /^\/(?!\/)/.test(trimmed)) bases.push(resolve(workspace.root, `.${start}`));

  const fold = (path: string): string => (wide ? path.toLowerCase() : path);
  const matches = glob === '' || glob === '**' ? (): boolean => true : globTest(glob, wide);
  return (path) =>
    bases.some((base) => isWithin(fold(base), fold(path)) && matches(path.slice(base.length).replace(/^\//, '')));
}

/** As in .gitignore, an exception cannot reach into a folder that is matched whole, and one for a folder frees no file. */
export function withExceptions(test: PathTest, exceptions: string[], workspace: Workspace): PathTest {
  const frees = exceptions.map((pattern): PathTest => {
    const matches = pathTest(pattern, 'allow', workspace);
    return (path) => matches(path) && (pattern.endsWith('*') || !matches(dirname(path)));
  });
  return (path) => test(path) && (!frees.some((free) => free(path)) || test(dirname(path)));
}

function globTest(glob: string, nocase: boolean): (relativePath: string) => boolean {
  const literalGroups = glob.replace(/\\.|[()|]/g, (token) => (token.length === 1 ? `\\${token}` : token));
  const matches = picomatch(literalGroups, { dot: true, nocase, nonegate: true, noextglob: true, posix: true });
  return (relativePath) => {
    for (let path = relativePath; path !== '.'; path = dirname(path)) if (matches(path)) return true;
    return false;
  };
}
