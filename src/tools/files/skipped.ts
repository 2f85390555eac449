import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { listFiles, MAX_LISTED_FILES } from '../../platform/fs/files.ts';
import { someOf } from '../../protocol/wording.ts';

export interface Skipped {
  /** Every file in the folder is ignored. */
  all: boolean;
  /** What to add to a result that found nothing. Empty when nothing was ignored. */
  note: string;
}

function holdsFile(folder: string): boolean {
  return entriesOf(folder).some(
    (entry) => entry.isFile() || (entry.isDirectory() && holdsFile(join(folder, entry.name))),
  );
}

function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true }).filter(({ name }) => name !== '.git');
  } catch {
    return [];
  }
}

/** What ignore rules keep out of a walk of `folder`, which people know as `name`. An ignored folder is not walked. */
export async function findSkipped(
  folder: string,
  name: string,
  signal: AbortSignal,
  wanted: (file: string) => boolean = () => true,
): Promise<Skipped> {
  const files = new Set(await listFiles(folder, signal));
  if (files.size >= MAX_LISTED_FILES) return { all: false, note: ' Ignored files, if any, were skipped.' };
  const walked = new Set(['.']);
  for (const file of files) for (let dir = dirname(file); !walked.has(dir); dir = dirname(dir)) walked.add(dir);
  const skipped = [...walked].flatMap((dir) =>
    entriesOf(join(folder, dir)).flatMap((entry) => {
      const path = join(dir, entry.name);
      if (entry.isFile()) return files.has(path) || !wanted(path) ? [] : [join(name, path)];
      return entry.isDirectory() && !walked.has(path) && holdsFile(join(folder, path)) ? [`${join(name, path)}/`] : [];
    }),
  );
  if (skipped.length === 0) return { all: false, note: '' };
  const note = ` Ignored files were skipped: ${someOf(skipped)}. To look in one, give it as path.`;
  return { all: files.size === 0, note };
}
