import { pathToFileURL } from 'node:url';

/** Handed to the command's bundle by ui/launch.ts. Absent in the library and in tests. */
declare const importPackage: ((specifier: string) => Promise<unknown>) | undefined;

/**
 * Imports a user's ES module by its path. Node keeps it, so a second call does not see a change to the file.
 * The command's bundle is a script, where `import()` throws, so there its launcher does the importing.
 */
export function importModule(file: string): Promise<unknown> {
  const url = pathToFileURL(file).href;
  return typeof importPackage === 'function' ? importPackage(url) : import(/* @vite-ignore */ url);
}
