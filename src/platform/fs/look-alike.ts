import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Workspace } from '../../protocol/workspace.ts';
import { entryPath, statEntry } from './paths.ts';

/** What a name looks like: macOS puts U+202F in a screenshot's name and takes accents apart, which no model retypes. */
function appearance(name: string): string {
  return name
    .normalize()
    .replace(/\p{Zs}/gu, ' ')
    .replace(/[\u2018\u2019]/g, "'");
}

/**
 * The path as it is spelt on disk. A part that names nothing is replaced by the one name beside it that looks the
 * same, and left alone if there are none or several. Links are kept, so that the gate judges the name as well.
 */
export function realSpelling(workspace: Workspace, path: string): string {
  const folder = dirname(path);
  try {
    if (folder === path || statEntry(entryPath(workspace.resolve, path))) return path;
    const [realFolder, name] = [realSpelling(workspace, folder), basename(path)];
    const realName = onlyLookAlike(workspace.resolve(realFolder), name) ?? name;
    if (realFolder === folder && realName === name) return path;
    return `${realFolder === '.' ? '' : `${realFolder.replace(/\/$/, '')}/`}${realName}${path.endsWith('/') ? '/' : ''}`;
  } catch {
    // The tool meets the same fault, and reports it.
    return path;
  }
}

function onlyLookAlike(folder: string, name: string): string | undefined {
  if (/^[\w.-]*$/.test(name) || !statEntry(folder)?.isDirectory()) return undefined;
  const alike = fs.readdirSync(folder).filter((other) => appearance(other) === appearance(name));
  return alike.length === 1 ? alike[0] : undefined;
}
