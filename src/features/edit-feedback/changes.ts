import { readPlainText } from '../../platform/fs/encoding.ts';
import { statEntry } from '../../platform/fs/paths.ts';

/** A larger file is generated, and would be slow to parse. */
const MAX_CHECKED_BYTES = 1024 * 1024;

/** A file's text, with LF endings. Null when there is no file, and undefined when it is no text to check. */
export type Content = string | null | undefined;

export interface Change {
  /** Resolved. */
  file: string;
  before: string | null;
  after: string | null;
  /** The file whose text this one now has, unchanged. */
  movedFrom?: string;
}

export function contentOf(file: string): Content {
  try {
    return statEntry(file) ? readPlainText(file, MAX_CHECKED_BYTES) : null;
  } catch {
    return undefined;
  }
}

/** What has become of files since they held this. */
export function changesSince(held: Map<string, Content>): Change[] {
  const changes = [...held].flatMap(([file, before]): Change[] => {
    const after = contentOf(file);
    return before === undefined || after === undefined || before === after ? [] : [{ file, before, after }];
  });
  const sourceOf = ({ before, after }: Change): string | undefined =>
    before === null ? changes.find((other) => other.after === null && other.before === after)?.file : undefined;
  return changes.map((change) => ({ ...change, movedFrom: sourceOf(change) }));
}

/** Two sets of changes, one after the other, as one. */
export function mergeChanges(earlier: Change[], later: Change[]): Change[] {
  const merged = new Map(earlier.map((change) => [change.file, change]));
  for (const change of later) merged.set(change.file, { ...(merged.get(change.file) ?? change), after: change.after });
  return [...merged.values()];
}
