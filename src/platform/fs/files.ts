import { recordPath, ripgrep } from './ripgrep.ts';

export const MAX_LISTED_FILES = 250_000;

export interface ListOptions {
  /** 1 lists only what lies directly in the folder. */
  depth?: number;
  /** Lists ignored files too. */
  ignored?: boolean;
  keep?: (file: string) => boolean;
}

/**
 * The regular files under a folder, relative to it and sorted: hidden ones too, but nothing ignored
 * and nothing in `.git`. Stops at `MAX_LISTED_FILES`.
 */
export async function listFiles(root: string, signal: AbortSignal, options: ListOptions = {}): Promise<string[]> {
  const { depth, keep, ignored } = options;
  const files: string[] = [];
  await ripgrep(['--files', ...(ignored ? ['--no-ignore'] : []), ...(depth ? [`--max-depth=${depth}`] : [])], {
    cwd: root,
    signal,
    separator: '\0',
    onRecord(record: string): boolean {
      const file = recordPath(record);
      if (!keep || keep(file)) files.push(file);
      return files.length < MAX_LISTED_FILES;
    },
  });
  return files.sort();
}
