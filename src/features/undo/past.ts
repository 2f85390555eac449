import { createHash } from 'node:crypto';
import { isWithin, statEntry } from '../../platform/fs/paths.ts';
import type { FileDiff } from '../../protocol/display.ts';
import { someOf } from '../../protocol/wording.ts';
import type { Moment, PastEntry } from '../copies/index.ts';
import type { Checkpoints } from './checkpoints.ts';
import { noteworthy } from './diffs.ts';
import { Pace } from './record/pace.ts';
import { Scanner } from './record/scanner.ts';
import { gapsIn, type Snapshot } from './record/snapshot.ts';
import type { Step } from './store/log.ts';
import { type Change, chainsOf, isRoutine, type Version } from './store/version.ts';
import { nameOf } from './wording.ts';

export interface PastMoment extends Moment {
  /** Why the files cannot be put as they were. */
  lost?: string;
  /** The same for two moments whose covered files are the same, in any session. */
  digest(): string;
}

export interface PastChange {
  /** Relative to the workspace when inside it. */
  path: string;
  before?: PastEntry;
  after?: PastEntry;
}

export interface MomentOptions {
  /** Paths, as in `PastChange`, that stay as they are now. */
  keep?: (path: string) => boolean;
  /** Includes the step itself. */
  inclusive?: boolean;
}

const isIgnored = (version: Version | undefined): boolean => version?.kind === 'unsaved' && version.why === 'ignored';
const isGit = ({ before, after }: Change): boolean =>
  [before, after].some((version) => version?.kind === 'unsaved' && version.why === 'git');

function stampOf(version: Version | PastEntry | undefined): string | undefined {
  if (version?.kind === 'file') return `${version.hash} ${version.mode}`;
  return version?.kind === 'link' ? version.target : undefined;
}

/** A session's steps, read once, for those who run something on the files as they were. It changes nothing. */
export class Past {
  private readonly checkpoints: Checkpoints;
  private readonly all: readonly Step[];
  private disk?: Promise<Snapshot>;

  constructor(checkpoints: Checkpoints, steps: readonly Step[]) {
    this.checkpoints = checkpoints;
    this.all = steps;
  }

  /** Those that changed something, oldest first. */
  get steps(): Array<Pick<Step, 'number' | 'label' | 'title'>> {
    return this.all.filter(({ changes }) => !changes.every(isRoutine));
  }

  /** The next step's number is above this. */
  get latest(): number {
    return this.all.at(-1)?.number ?? 0;
  }

  /** The first step made once the session had this many messages. It is 0 if that one has been pruned. */
  firstSince(messages: number): number {
    if (this.checkpoints.prunedSince(messages - 1)) return 0;
    return this.all.find((step) => step.messages >= messages)?.number ?? this.latest + 1;
  }

  diff(step: number): Promise<FileDiff[]> {
    return this.checkpoints.diff(this.all.filter(({ number }) => number === step));
  }

  /** Every path that the steps from this one on have touched, even if it is as it was again. */
  touchedFrom(step: number): Set<string> {
    return new Set(this.changesFrom(step).map(({ path }) => this.nameOf(path)));
  }

  /** What the steps from this one on have left changed. */
  changedFrom(step: number): PastChange[] {
    const net = [...chainsOf(this.changesFrom(step))].map(([path, chain]) => ({
      path,
      before: chain[0]?.before,
      after: chain.at(-1)?.after,
    }));
    return noteworthy(net).map(({ path, before, after }) => ({
      path: this.nameOf(path),
      before: this.entryOf(path, before),
      after: this.entryOf(path, after),
    }));
  }

  /** The files just before a step. What the session never touched is as it is now. */
  async before(step: number, signal: AbortSignal, { keep, inclusive }: MomentOptions = {}): Promise<PastMoment> {
    const { root, extraDirs, worktree } = this.checkpoints.environment;
    const versions = new Map<string, Version | undefined>();
    const steps = this.all.filter(({ number }) => number >= step);
    for (const { number, changes } of steps)
      for (const change of changes) {
        // An ignored folder that came or changed is judged by its times, like one that no step saw.
        if (versions.has(change.path) || isGit(change) || (isIgnored(change.after) && !stampOf(change.before)))
          continue;
        if (!keep?.(this.nameOf(change.path)))
          versions.set(change.path, inclusive && number === step ? change.after : change.before);
      }
    const files = new Map<string, PastEntry | undefined>();
    const lost: string[] = [];
    for (const [path, version] of versions) {
      if (!isWithin(worktree, path)) {
        if (extraDirs.some((folder) => isWithin(folder, path))) lost.push(path);
      } else if (version?.kind !== 'unsaved') files.set(path, this.entryOf(path, version));
      else if (!isIgnored(version) || !statEntry(path)) lost.push(this.nameOf(path));
    }
    const disk = await this.onDisk(signal);
    const elsewhere = steps.some((each) => !isWithin(worktree, each.root) && !isWithin(each.root, root));
    const pruned = (this.all[0]?.number ?? Number.POSITIVE_INFINITY) > step && this.checkpoints.prunedSince(-1);
    return {
      files,
      since: steps[0]?.time ?? Number.POSITIVE_INFINITY,
      unwatched: gapsIn(disk).map(({ path, why }) => ({ path, ignored: why === 'ignored' })),
      lost: [
        pruned && 'the checkpoints of that time have been pruned',
        elsewhere && 'some of the changes were made in another folder',
        lost.length > 0 && `no copy can hold ${someOf(lost)} as it was`,
      ].find((reason) => reason !== false),
      digest: () => digestOf(disk, files),
    };
  }

  /** Of the files as they are now. */
  async digest(signal: AbortSignal): Promise<string> {
    return digestOf(await this.onDisk(signal), new Map());
  }

  private onDisk(signal: AbortSignal): Promise<Snapshot> {
    const { sessionStore, environment } = this.checkpoints;
    this.disk ??= sessionStore.working(async () => {
      const snapshot = await sessionStore.snapshot(new Scanner(environment).workspace(), new Pace(signal));
      sessionStore.blobs.flush();
      return snapshot;
    });
    return this.disk;
  }

  private changesFrom(step: number): Change[] {
    return this.all.filter(({ number }) => number >= step).flatMap(({ changes }) => changes);
  }

  private nameOf(path: string): string {
    return nameOf(this.checkpoints.environment.root, path);
  }

  private entryOf(path: string, version: Version | undefined): PastEntry | undefined {
    if (version?.kind !== 'file') return version?.kind === 'unsaved' ? undefined : version;
    return { ...version, read: () => this.checkpoints.sessionStore.blobs.get(version.hash, this.nameOf(path)) };
  }
}

function digestOf(disk: Snapshot, files: Moment['files']): string {
  const hash = createHash('sha256');
  for (const path of [...new Set([...disk.keys(), ...files.keys()])].sort()) {
    const stamp = stampOf(files.has(path) ? files.get(path) : disk.get(path)?.version);
    if (stamp) hash.update(`${path}\0${stamp}\0`);
  }
  return hash.digest('hex');
}
