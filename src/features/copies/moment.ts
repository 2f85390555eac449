/** What was at a path. */
export type PastEntry =
  | { kind: 'file'; mode: number; hash: string; read(): Buffer }
  | { kind: 'link'; target: string }
  | { kind: 'folder'; mode: number };

/** The files at some checkpoint, told as how they differ from those on disk. Paths are absolute. */
export interface Moment {
  /** Undefined where nothing was. */
  files: ReadonlyMap<string, PastEntry | undefined>;
  /** What was written from this time on belongs to a later moment. */
  since: number;
  /** What no checkpoint holds, so that only its times can tell whether it is as it was. */
  unwatched: ReadonlyArray<{ path: string; ignored: boolean }>;
}

/** The files exactly as they are on disk. */
export const NOW: Moment = { files: new Map(), since: Number.POSITIVE_INFINITY, unwatched: [] };
