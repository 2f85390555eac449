import fs from 'node:fs';
import path from 'node:path';
import { trustedFolders } from '../../config/catalogue/sources.ts';
import type { Extension } from '../../protocol/extension.ts';

export { checkExtension } from './check.ts';

/** The user's `extensions/*.mjs`, then a trusted project's. */
export function extensionFiles(project: Parameters<typeof trustedFolders>[1]): string[] {
  return trustedFolders('extensions', project).flatMap(({ folder }) => {
    const names = fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder) : [];
    return names
      .filter((name) => /^[^.].*\.mjs$/.test(name))
      .sort()
      .map((name) => path.join(folder, name));
  });
}

/** Makes one session's extension from a file. Rejects with an error that names the file. */
export async function loadExtension(file: string): Promise<Extension> {
  return (await import('./load.ts')).load(file);
}
