import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { UserPaths } from '../../config/paths.ts';
import { followLinks } from '../../platform/fs/paths.ts';
import { CairnError, codeOf, messageOf } from '../../protocol/errors.ts';

function isFolder(name: string): CairnError {
  return new CairnError(`${name} is a folder. Name a file in it, such as train.jsonl.`);
}

/** Throws unless `file`, which the user `typed`, can be an export. */
export function checkDestination(typed: string, file: string, { database, keysFile, settingsFile }: UserPaths): void {
  if (typed.endsWith('/')) throw isFolder(typed);
  if ([database, keysFile, settingsFile].some((own) => followLinks(own) === followLinks(file)))
    throw new CairnError(`${file} is one of Cairn's own files. Name another, such as train.jsonl.`);
}

/** Writes beside the file and renames at the end, so that a failure or an interruption leaves the old one whole. */
async function replace(file: string, lines: Iterable<string>, mode: number, signal: AbortSignal): Promise<void> {
  const partial = path.join(path.dirname(file), `.cairn-export-${randomBytes(6).toString('hex')}`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    await fs.promises.writeFile(partial, lines, { flag: 'wx', mode, signal, flush: true });
    fs.renameSync(partial, file);
  } finally {
    fs.rmSync(partial, { force: true });
  }
}

/** Streams lines to an absolute path, making its folder. A new file is readable by its owner alone. */
export async function saveLines(file: string, lines: Iterable<string>, signal: AbortSignal): Promise<void> {
  try {
    const present = fs.statSync(file, { throwIfNoEntry: false });
    if (present?.isDirectory()) throw isFolder(file);
    // A pipe or a device must not be replaced by a file.
    if (present && !present.isFile()) await fs.promises.writeFile(file, lines, { signal });
    else await replace(followLinks(file), lines, present?.mode ?? 0o600, signal);
  } catch (error) {
    if (signal.aborted || !codeOf(error)) throw error;
    throw new CairnError(`Cannot write ${file} (${messageOf(error)}). Choose another path, or make room there.`);
  }
}
