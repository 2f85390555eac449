import fs from 'node:fs';

/** Undefined for what is missing or out of reach. A last link is described, not followed. */
export function statsOf(path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Empty for a folder that is missing or out of reach. */
export function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}

export function visibleNamesIn(folder: string): string[] {
  return namesIn(folder).filter((name) => !name.startsWith('.'));
}
