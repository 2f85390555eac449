import type { FileDiff, Hunk } from '../../protocol/display.ts';
import type { UserMessage } from '../../protocol/messages.ts';

export const REVIEW_SCOPES = ['turn', 'session', 'branch'] as const;

/** The last turn that changed files; the whole session; or all that differs from where the git branch began. */
export type ReviewScope = (typeof REVIEW_SCOPES)[number];

/** A step of the session, as `/checkpoints` numbers them. */
export interface HunkOrigin {
  step: number;
  /** Such as "edit src/cart.ts". */
  label: string;
  /** The start of its turn's prompt, in quotes. */
  prompt: string;
}

/** What can be taken back alone. A change with no lines to show, such as a move, is one hunk with none. */
export interface ReviewHunk extends Hunk {
  /** Names exactly these bytes at this place. */
  id: string;
  /** The line of the file as it is now at which the change begins. */
  line: number;
  added: number;
  removed: number;
  /** The function, class or heading that it lies in. */
  within?: string;
  /** Oldest first. Empty when no step of this session made it. */
  origins: HunkOrigin[];
  /** The file was marked as seen before this hunk was in it. */
  fresh: boolean;
  /** Why it cannot be taken back. */
  refusal?: string;
}

export interface ReviewFile extends FileDiff {
  hunks: ReviewHunk[];
  /** It was marked as seen, and has not changed since. */
  seen: boolean;
  /** Differs whenever the file on disk does. */
  stamp: string;
}

export interface ChangedFile extends Pick<FileDiff, 'path' | 'status' | 'from'> {
  /** Compares it as it is on disk now. */
  read(): Promise<ReviewFile>;
  /** A step that `restore` or `/undo` takes back; resolves to its number. Rejects if the hunk is no longer there. */
  takeBack(hunkId: string): Promise<number>;
}

export interface ChangeSet {
  scope: ReviewScope;
  /** The turn's prompt, or what the branch is compared with. */
  caption?: string;
  /** By path. */
  files: ChangedFile[];
}

/** A line of a file: one that is there now, or one that was `removed`, by its old number. Line 0 is the whole file. */
export interface Place {
  path: string;
  line: number;
  removed?: boolean;
}

/** A comment of the user's, or a finding of `/review`. */
export interface Remark extends Place {
  id: string;
  /** A `draft` is a comment that was left unfinished, and is not sent. */
  kind: 'comment' | 'draft' | 'finding';
  text: string;
  /** The line's text, with those above and below it, by which it is found again when it moves. */
  quote?: [above: string, line: string, below: string];
}

export interface PinnedRemark extends Remark {
  /** Indexes into the file's hunks and that hunk's lines. Absent when no hunk shows its line. */
  at?: { hunk: number; index: number };
}

/** A session's changes, to read, take back and comment on. Ticks and remarks are saved with the session. */
export interface Review {
  /** Quick however many files there are, since it compares none. */
  changes(scope?: ReviewScope): Promise<ChangeSet>;
  /** Brings back the hunk that this step took, or else the last one that is still out. Resolves to its file. */
  restore(step?: number): Promise<string>;
  markSeen(file: ReviewFile, seen?: boolean): void;
  /** The comments that have not been sent, and the findings of the last `/review`. */
  remarks(): Remark[];
  remarksOn(file: ReviewFile): PinnedRemark[];
  /** Takes the place of the line's earlier comment. Empty text removes that. */
  comment(file: ReviewFile, place: Omit<Place, 'path'>, text: string, kind?: 'comment' | 'draft'): void;
  removeRemark(id: string): void;
  /** The comments as one prompt. They are kept until it is in the session's history. */
  commentsAsPrompt(): UserMessage;
}
