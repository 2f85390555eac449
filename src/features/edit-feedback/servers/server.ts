import { pathToFileURL } from 'node:url';
import { sleep, withDeadline } from '../../../platform/timing.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { shorten } from '../../../protocol/wording.ts';
import { type Change, contentOf, mergeChanges } from '../changes.ts';
import { newProblems, type Problem } from '../problems.ts';
import { Connection, type Launch } from './connection.ts';
import { DiskChanges, type FileEvent, fileEvent } from './disk-changes.ts';
import { Documents } from './documents.ts';

const MAX_OPEN = 12;
const MAX_STARTS = 3;
/** After this many waits in vain, a server is not waited for until it has caught up. */
const MAX_MISSED = 2;
/** A server that takes longer over one question is stuck. */
const MAX_ANSWER_MS = 120_000;
/** Some servers send nothing when a file's errors are what they were, so silence must not hold up the next check. */
const MAX_SILENCE_MS = 2500;
/** When one of these changes, packages have been installed, in folders that are not watched. */
const LOCK_FILE = /\/(package-lock\.json|pnpm-lock\.yaml|bun\.lockb?|(yarn|uv|poetry|Pipfile|Gemfile|composer)\.lock)$/;

/** New errors, by resolved path. */
export type Findings = Map<string, Problem[]>;

export interface ServerOptions extends Launch {
  name: string;
  covers(file: string): boolean;
  warn(text: string): void;
}

/** One run of the program. */
interface Run {
  connection: Connection;
  documents: Documents;
  /** Aborts when the program has gone. */
  signal: AbortSignal;
}

/** A check that has not begun. Later changes join it, so that a slow server has one to catch up on, and not each. */
interface QueuedCheck {
  changes: Change[];
  untold: Findings;
  done: Promise<boolean>;
}

/** Undefined if the time runs out first, or the signal aborts. */
async function within<Result>(work: Promise<Result>, ms: number, signal: AbortSignal): Promise<Result | undefined> {
  const waiting = new AbortController();
  const timeout = sleep(Math.max(0, ms), AbortSignal.any([signal, waiting.signal])).catch(() => {});
  return Promise.race([work, timeout.then(() => undefined)]).finally(() => waiting.abort());
}

/** A language server, which is asked one thing at a time. It starts when first needed, and again if it dies. */
export class LanguageServer {
  readonly name: string;
  readonly covers: (file: string) => boolean;
  /** Why the latest check failed, in words that follow the server's name. */
  fault?: string;
  /** The present wait is for a server that may have nothing to say. */
  silent = false;
  private readonly options: ServerOptions;
  private readonly disk: DiskChanges;
  private readonly closed = new AbortController();
  private run?: Run;
  private failures = 0;
  /** Changes on disk that the running program has not heard of. */
  private unsent: FileEvent[] = [];
  private queue: Promise<unknown> = Promise.resolve();
  private queued = 0;
  private next?: QueuedCheck;
  private missed = 0;
  private hasAnswered = false;

  constructor(options: ServerOptions) {
    ({ name: this.name, covers: this.covers } = options);
    this.options = options;
    this.disk = new DiskChanges(options.workspace.root);
  }

  get busy(): boolean {
    return this.queued > 0;
  }

  /** Only the file that starts the server is loaded ahead: the others are quick once the project is. */
  warmUp(files: string[]): void {
    const file = files.find(this.covers);
    const text = file && !this.run && !this.busy && this.failures === 0 ? contentOf(file) : undefined;
    if (!file || !text) return;
    void this.enqueue(async (run) => {
      run.documents.show(file, text);
      return this.diagnose(run, [file]);
    });
  }

  /**
   * Adds the errors that the changes brought in to `untold`, and drops those of it that are gone. False if that has not
   * happened within `waitMs`; the work then goes on.
   */
  async check(changes: Change[], untold: Findings, waitMs: number, signal: AbortSignal): Promise<boolean> {
    if (!this.busy || this.silent) this.missed = 0;
    const answered = await within(this.queueCheck(changes, untold), this.missed < MAX_MISSED ? waitMs : 0, signal);
    this.missed = answered === undefined ? this.missed + 1 : 0;
    return answered ?? false;
  }

  /** Waits for the checks that are under way, if the server is likely to end them. */
  async catchUp(waitMs: number, signal: AbortSignal): Promise<void> {
    if (this.hasAnswered && !this.silent) await within(this.queue, waitMs, signal);
  }

  async close(): Promise<void> {
    this.closed.abort();
    await this.run?.connection.close();
    await this.queue;
  }

  private queueCheck(changes: Change[], untold: Findings): Promise<boolean> {
    if (this.next?.untold === untold) {
      this.next.changes = mergeChanges(this.next.changes, changes);
      return this.next.done;
    }
    const closeToJoining = (): void => {
      if (this.next === check) this.next = undefined;
    };
    const compare = (run: Run): Promise<boolean> => {
      closeToJoining();
      return this.compare(run, check.changes, untold);
    };
    const check: QueuedCheck = { changes, untold, done: this.enqueue(compare).finally(closeToJoining) };
    this.next = check;
    return check.done;
  }

  /** Never rejects. */
  private enqueue(work: (run: Run) => Promise<boolean>): Promise<boolean> {
    this.queued += 1;
    const done = this.queue.then(() => this.attempt(work)).finally(() => this.queued--);
    this.queue = done;
    return done;
  }

  private async attempt(work: (run: Run) => Promise<boolean>): Promise<boolean> {
    if (this.failures >= MAX_STARTS) return false;
    this.fault = undefined;
    try {
      const run = await this.current();
      const limit = withDeadline(this.closed.signal, MAX_ANSWER_MS);
      const stuck = new Promise<string>((resolve) =>
        limit.addEventListener('abort', () => resolve('stopped answering')),
      );
      const working = run.connection.ready.then(() => work(run));
      // A request fails when the program dies, and its exit says more.
      const failed = async (error: unknown): Promise<string> => {
        await sleep(200, run.signal).catch(() => {});
        return run.signal.aborted ? run.connection.ended : `failed (${shorten(messageOf(error), 200)})`;
      };
      const outcome = await Promise.race([working.catch(failed), run.connection.ended, stuck]);
      this.hasAnswered ||= outcome === true;
      if (typeof outcome === 'boolean') return outcome;
      this.fault = outcome;
    } catch (error) {
      this.fault = `failed (${messageOf(error)})`;
    }
    await this.run?.connection.close();
    this.run = undefined;
    this.failures += 1;
    if (this.failures === 1 && !this.closed.signal.aborted)
      this.options.warn(
        `The language server "${this.name}" ${this.fault}. Check languageServers.${this.name} in the settings.`,
      );
    return false;
  }

  /** The running program, told what has changed on disk. */
  private async current(): Promise<Run> {
    const changes = await this.disk.take(this.closed.signal);
    if (this.run?.signal.aborted || changes.some(({ uri }) => LOCK_FILE.test(uri))) {
      await this.run?.connection.close();
      this.run = undefined;
    }
    this.closed.signal.throwIfAborted();
    this.unsent = this.run ? [...this.unsent, ...changes] : [];
    this.run ??= this.start();
    return this.run;
  }

  private start(): Run {
    const gone = new AbortController();
    const documents = new Documents(() => connection);
    const connection: Connection = new Connection(this.options, (params) => documents.receive(params));
    void connection.ended.then(() => gone.abort());
    return { connection, documents, signal: gone.signal };
  }

  /** Has the server judge the files as they were, and then as they are. */
  private async compare(run: Run, changes: Change[], untold: Findings): Promise<boolean> {
    const { connection, documents } = run;
    const own = changes.filter(({ file }) => this.covers(file));
    const files = own.map(({ file }) => file);
    const announce = (events: FileEvent[]): void => {
      if (events.length > 0) connection.notify('workspace/didChangeWatchedFiles', { changes: events });
    };
    const made = changes.map(({ file, before, after }) => fileEvent(file, before !== null, after !== null));
    announce(this.unsent.splice(0).filter(({ uri }) => !made.some((event) => event.uri === uri)));
    const others = documents.files().filter((file) => !files.includes(file));
    for (const [index, file] of others.entries())
      documents.show(file, others.length - index > MAX_OPEN ? null : (contentOf(file) ?? null));
    for (const { file, before } of own) documents.show(file, before);
    // A file that was met with silence has the errors that it had.
    await this.diagnose(
      run,
      files.filter((file) => documents.isNews(file)),
    );
    const old = documents.errors();

    for (const { file, after } of own) documents.show(file, after);
    announce(made);
    for (const { file, after } of own)
      if (after !== null)
        connection.notify('textDocument/didSave', { textDocument: { uri: pathToFileURL(file).href } });
    const answered = await this.diagnose(run, files);

    for (const { file, before, movedFrom } of own) if (before === null) old.set(file, old.get(movedFrom ?? '') ?? []);
    const earlier = new Map(untold);
    untold.clear();
    for (const [file, now] of documents.errors()) {
      const was = old.get(file);
      if (was) untold.set(file, newProblems(newProblems(earlier.get(file) ?? [], was), now));
    }
    return answered && files.every((file) => old.has(file));
  }

  private async diagnose({ connection, documents, signal }: Run, files: string[]): Promise<boolean> {
    if ((await connection.ready).pulls) return documents.pull(signal).then(() => true);
    const began = performance.now();
    const known = documents.errors();
    const isKnown = files.every((file) => known.has(file) || !documents.files().includes(file));
    const giveUp = (): boolean => {
      const waited = performance.now() - began;
      this.silent = isKnown && waited > MAX_SILENCE_MS;
      return (this.silent && this.queued > 1) || waited > MAX_ANSWER_MS / 4;
    };
    return documents.pushed(files, giveUp, signal).finally(() => {
      this.silent = false;
    });
  }
}
