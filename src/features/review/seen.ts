import * as z from 'zod';
import type { StoredSession } from '../../store/stored-session.ts';
import type { ReviewFile, ReviewHunk } from './api.ts';
import { shortHash } from './read-file.ts';

const KEY = 'review:seen';
/** Beside a file's own, so many are kept from other scopes and earlier looks. */
const OTHER_HUNKS_KEPT = 100;
const Looks = z.array(z.tuple([z.string(), z.object({ stamp: z.string(), hunks: z.array(z.string()) })]));

/** What it changes, wherever in the file that has moved to. */
function keyOf({ lines, id }: ReviewHunk): string {
  return lines.length > 0 ? shortHash(lines.filter((line) => !line.startsWith(' ')).join('\n')) : id;
}

/** Which files the user has looked at, and what was in them then. */
export class Seen {
  private readonly looks: Map<string, { stamp: string; hunks: string[] }>;

  constructor(private readonly session: StoredSession) {
    this.looks = new Map(session.get(KEY, Looks));
  }

  marked(file: ReviewFile): ReviewFile {
    const look = this.looks.get(file.path);
    if (!look) return file;
    const known = new Set(look.hunks);
    const hunks = file.hunks.map((hunk) => ({ ...hunk, fresh: !known.has(keyOf(hunk)) }));
    return { ...file, hunks, seen: look.stamp === shortHash(file.stamp) && !hunks.some(({ fresh }) => fresh) };
  }

  mark({ path, stamp, hunks }: ReviewFile, seen: boolean): void {
    const earlier = this.looks.get(path)?.hunks.slice(0, OTHER_HUNKS_KEPT) ?? [];
    if (seen) this.looks.set(path, { stamp: shortHash(stamp), hunks: [...new Set([...hunks.map(keyOf), ...earlier])] });
    else this.looks.delete(path);
    this.session.set(KEY, [...this.looks]);
  }
}
