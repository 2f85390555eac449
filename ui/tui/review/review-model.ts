import { setImmediate as breathe } from 'node:timers/promises';
import { createStore, type StoreApi } from 'zustand/vanilla';
import {
  type ChangedFile,
  type ChangeSet,
  messageOf,
  type Remark,
  type Review,
  type ReviewFile,
  type ReviewHunk,
  type ReviewScope,
} from '../../../src/index.ts';

/** A line of the open file: indexes into its hunks and that hunk's lines. With no `index`, the first changed line. */
export interface Cursor {
  hunk: number;
  index?: number;
}

export interface ReviewState {
  scope: ReviewScope;
  /** Absent while they are being listed. */
  changes?: ChangeSet;
  /** Why they could not be listed. */
  failure?: string;
  /** The files compared so far, by path. A string says why one could not be. */
  read: ReadonlyMap<string, ReviewFile | string>;
  /** The open file's place in the list. */
  file: number;
  cursor: Cursor;
  remarks: Remark[];
  /** How the last key turned out. */
  message?: { text: string; failed?: boolean };
}

/** Picks the places in a file that a search stops at, in order. */
export type Finder = (file: ReviewFile) => Array<Required<Cursor>>;

const START: Cursor = { hunk: 0 };
/** Files are compared for this long between keys. */
const SLICE_MS = 15;

/** An open review: what is listed, where the cursor is, and all that a key can do. Files are compared only as needed. */
export class ReviewModel {
  readonly store: StoreApi<ReviewState>;
  private work: Promise<void> = Promise.resolve();
  private changing = false;
  private closed = false;
  /** The file whose end has been on screen. It is ticked when it is left, unless the user has ticked it themselves. */
  private readThrough?: ReviewFile;
  private readonly tickedByHand = new Set<string>();

  constructor(
    private readonly review: Review,
    scope: ReviewScope,
  ) {
    this.store = createStore((): ReviewState => ({ scope, read: new Map(), file: 0, cursor: START, remarks: [] }));
  }

  get state(): ReviewState {
    return this.store.getState();
  }

  /** Lists the changes again, and stays at the same place, or in the file at `path`. */
  refresh(path?: string): void {
    this.queue(() => this.list(path));
  }

  switchScope(scope: ReviewScope): void {
    this.tick();
    this.store.setState({ scope, changes: undefined, failure: undefined, file: 0, cursor: START });
    this.refresh();
  }

  moveTo(file: number, cursor: Cursor = START): void {
    const changed = this.state.changes?.files[file];
    if (!changed) return;
    if (file !== this.state.file) this.tick();
    this.store.setState({ file, cursor });
    this.compare(file, file + 1);
  }

  /** Compares the files from one place in the list up to another. */
  compare(from: number, to: number): void {
    const { changes, read } = this.state;
    const wanted = changes?.files.slice(from, to).filter(({ path }) => !read.has(path)) ?? [];
    if (wanted.length > 0) void this.readEach(wanted, () => false);
  }

  reachedEndOf(file: ReviewFile): void {
    this.readThrough = file;
  }

  toggleSeen(file: ReviewFile): void {
    this.tickedByHand.add(file.path);
    this.mark(file, !file.seen);
  }

  /** Goes to the next place after `from` that `finder` picks, round the end of the list, or says that there is `none`. */
  seek(finder: Finder, from: Required<Cursor>, step: 1 | -1, none: string): void {
    this.queue(async () => {
      const { changes, file: start } = this.state;
      const files = changes?.files ?? [];
      const ring = files.map((_, count) => (start + step * count + files.length) % files.length);
      const order = [...ring, start].flatMap((at) => files[at] ?? []);
      const found = await this.readEach(order, (file, count) => {
        const beyond = ({ hunk, index }: Required<Cursor>): boolean =>
          step * (hunk - from.hunk || index - from.index) > 0;
        const place = finder(file)
          .filter((one) => count > 0 || beyond(one))
          .at(step > 0 ? 0 : -1);
        if (place) this.moveTo(ring[count] ?? start, place);
        return place !== undefined;
      });
      if (!found) this.say(none);
    });
  }

  /** `afterwards` says how to restore it. A second press is dropped until the first has been shown. */
  takeBack(hunk: ReviewHunk, afterwards: string): void {
    const { changes, file } = this.state;
    const changed = changes?.files[file];
    if (!changed || this.changing) return;
    this.change(async () => {
      await changed.takeBack(hunk.id);
      this.store.setState(({ cursor }) => ({ cursor: { hunk: cursor.hunk } }));
      await this.list();
      this.say(`Took back ${changed.path}${hunk.lines.length > 0 ? `:${hunk.line}` : ''}${afterwards}`);
    });
  }

  restore(): void {
    this.change(async () => {
      const path = await this.review.restore();
      await this.list(path);
      this.say(`Restored the hunk in ${path}`);
    });
  }

  /** Changes the comments or findings. */
  remark(change: (review: Review) => void): void {
    try {
      change(this.review);
      this.store.setState({ remarks: this.review.remarks() });
    } catch (error) {
      this.say(messageOf(error), true);
    }
  }

  /** Runs after all that was asked for before it, and shows its failure. */
  queue(task: () => unknown): void {
    this.work = this.work.then(task).then(
      () => {},
      (error: unknown) => this.say(messageOf(error), true),
    );
  }

  say(text: string | undefined, failed?: boolean): void {
    if (text || this.state.message) this.store.setState({ message: text ? { text, failed } : undefined });
  }

  close(): void {
    this.tick();
    this.closed = true;
  }

  private change(task: () => Promise<void>): void {
    this.changing = true;
    this.queue(() =>
      task()
        .catch(async (error: unknown) => {
          await this.list();
          throw error;
        })
        .finally(() => {
          this.changing = false;
        }),
    );
  }

  private tick(): void {
    const file = this.readThrough;
    this.readThrough = undefined;
    if (file && !file.seen && !this.tickedByHand.has(file.path)) this.mark(file, true);
  }

  private mark(file: ReviewFile, seen: boolean): void {
    this.review.markSeen(file, seen);
    const marked = { ...file, seen, hunks: file.hunks.map((hunk) => ({ ...hunk, fresh: false })) };
    if (this.state.read.get(file.path) === file)
      this.store.setState(({ read }) => ({ read: new Map(read).set(file.path, marked) }));
  }

  private async list(wanted?: string): Promise<void> {
    if (this.closed) return;
    const { scope } = this.state;
    const changes = await this.review.changes(scope).catch(messageOf);
    const remarks = this.review.remarks();
    if (scope !== this.state.scope) return;
    if (typeof changes === 'string') return this.store.setState({ changes: undefined, failure: changes, remarks });
    const openPath = (): string | undefined => this.state.changes?.files[this.state.file]?.path;
    const path = wanted ?? openPath();
    const found = changes.files.findIndex((one) => one.path === path);
    const file = found >= 0 ? found : Math.max(0, Math.min(this.state.file, changes.files.length - 1));
    const changed = changes.files[file];
    // The open file comes with the list, so that the screen never shows it empty.
    const read = new Map(changed ? [[changed.path, await changed.read().catch(messageOf)]] : []);
    if (scope !== this.state.scope) return;
    const cursor = changed?.path === openPath() ? this.state.cursor : START;
    this.readThrough = undefined;
    this.store.setState({ changes, failure: undefined, read, file, cursor, remarks });
  }

  /** Compares files in order, until `enough` says so. Resolves to whether it did. */
  private async readEach(files: ChangedFile[], enough: (file: ReviewFile, count: number) => boolean): Promise<boolean> {
    const { changes } = this.state;
    const fresh = new Map<string, ReviewFile | string>();
    const publish = (): void => {
      if (fresh.size > 0) this.store.setState(({ read }) => ({ read: new Map([...fresh, ...read]) }));
      fresh.clear();
    };
    let pausedAt = performance.now();
    for (const [count, changed] of files.entries()) {
      if (performance.now() - pausedAt > SLICE_MS) pausedAt = await breathe().then(() => performance.now());
      const known = this.state.read.get(changed.path);
      const file = known ?? (await changed.read().catch(messageOf));
      if (this.closed || this.state.changes !== changes) return true;
      if (!known) fresh.set(changed.path, file);
      if (typeof file !== 'string' && enough(file, count)) {
        publish();
        return true;
      }
    }
    publish();
    return false;
  }
}
