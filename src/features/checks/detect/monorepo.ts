import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { namesIn, readPackage, textAt } from './manifests.ts';

const foldersIn = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));

/** The packages that a monorepo's top lists. A pattern is followed one folder deep. */
export function packagesOf(top: string): string[] {
  const listed = [...textAt(top, 'pnpm-workspace.yaml').matchAll(/^\s*-\s*['"]?([^'"\s]+)/gm)].map(
    (match) => match[1] ?? '',
  );
  return [...(readPackage(top)?.workspaces ?? []), ...listed]
    .flatMap((pattern) =>
      pattern.includes('*') ? foldersIn(join(top, dirname(pattern.replace(/\*.*/, '*')))) : join(top, pattern),
    )
    .filter((folder) => existsSync(join(folder, 'package.json')));
}

/** The folder and those above it, up to the top of its repository. */
export function foldersUpFrom(folder: string): string[] {
  const isTop = existsSync(join(folder, '.git')) || dirname(folder) === folder;
  return isTop ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}
