import { isWithin } from '../../platform/fs/paths.ts';
import type { FileDiff } from '../../protocol/display.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { Checkpoints } from './checkpoints.ts';
import { diffsOf, netChanges, noteworthy } from './diffs.ts';
import { Present } from './restore/present.ts';
import { takeOut } from './restore/take-out.ts';
import { wholeDatabases } from './sqlite/members.ts';
import type { Step } from './store/log.ts';
import { type Change, gapOf, hashOf, isRoutine, movesIn, same, type Version } from './store/version.ts';
import type { Reversal } from './timeline.ts';
import { nameOf } from './wording.ts';

export interface FileContent {
  bytes: Buffer;
  mode: number;
}

/** One call's change to one file. A side that was no regular file is empty. */
export interface RecordedEdit {
  step: number;
  label: string;
  prompt: string;
  read(): [before: Buffer, after: Buffer];
}

/** A file as it is on disk, and as it would be without the session's changes. */
export interface FileSides {
  before?: FileContent;
  now?: FileContent;
  /** As the session left it. Present only when somebody's later edits cannot be kept out of the comparison. */
  left?: Buffer;
  /** Why there are no lines to compare: it is a link, a folder, or not covered. */
  opaque?: string;
  /** Differs whenever the file on disk does. */
  stamp: string;
}

export interface RecordedFile extends Pick<FileDiff, 'path' | 'status' | 'from'> {
  /** With no link among its folders. */
  absolute: string;
  sides(): Promise<FileSides>;
  /** Reverses all that these steps did to it, by the rules of `/undo`. Resolves to the new step's number. */
  takeBack(label: string, signal: AbortSignal): Promise<number>;
}

/** A new content for a file that holds `from` now. Either may be absent. */
export interface Rewrite {
  absolute: string;
  from?: FileContent;
  to?: FileContent;
}

const EMPTY = Buffer.alloc(0);

/** The checkpoints file by file, for those who show changes or take part of one back. */
export class RecordedFiles {
  private readonly checkpoints: Checkpoints;

  constructor(checkpoints: Checkpoints) {
    this.checkpoints = checkpoints;
  }

  /** What the session, or its last turn that changed anything, has left changed. It reads next to no file. */
  async changed(span: 'turn' | 'session'): Promise<{ prompt?: string; files: RecordedFile[] }> {
    const { sessionStore, environment } = this.checkpoints;
    // A fork's first step takes back its parent's later work, which this session never had.
    const own = ({ kind, reverses }: Step): boolean =>
      kind !== 'stray' && (kind !== 'undo' || !!reverses?.steps.length);
    const all = (await this.checkpoints.timeline()).steps.filter(own);
    const last = all.findLast(({ kind, changes }) => kind === 'call' && !changes.every(isRoutine));
    const turn = all.filter((step) => step.turn === last?.turn);
    const steps = span === 'session' ? all : all.filter(({ number }) => last && number >= last.turn);
    const paths = new Set((span === 'session' ? all : turn).flatMap(({ changes }) => changes.map(({ path }) => path)));
    const changes = steps.flatMap((step) => step.changes).filter(({ path }) => paths.has(path));
    const net = await sessionStore.working(async () => {
      const found = await netChanges(changes, sessionStore.blobs);
      sessionStore.blobs.flush();
      return noteworthy(found).sort((a, b) => (a.path < b.path ? -1 : 1));
    });
    const moves = movesIn(net);
    const sources = new Set(moves.values());
    const files = net
      .filter((change) => !sources.has(change))
      .map((change): RecordedFile => {
        const { path, before, after } = change;
        const source = moves.get(change);
        const folder = gapOf(change)?.folder || (after ?? before)?.kind === 'folder';
        return {
          absolute: path,
          path: `${nameOf(environment.root, path)}${folder ? '/' : ''}`,
          status: source ? 'moved' : !before ? 'added' : after ? 'modified' : 'deleted',
          from: source && nameOf(environment.root, source.path),
          sides: () => this.sides({ ...change, before: (source ?? change).before }),
          takeBack: (label, signal) => this.reverse(reversalOf(steps, [path, source?.path ?? path], label), signal),
        };
      });
    return { prompt: span === 'turn' ? last?.title : undefined, files };
  }

  /** For each absolute path, the calls that changed it and have not been reversed, the latest first. */
  async edits(): Promise<Map<string, RecordedEdit[]>> {
    const timeline = await this.checkpoints.timeline();
    const edits = new Map<string, RecordedEdit[]>();
    for (const step of timeline.steps.toReversed()) {
      if (step.kind !== 'call' || timeline.isReversed(step)) continue;
      for (const { path, before, after } of step.changes) {
        const read: RecordedEdit['read'] = () => [this.bytesOf(before) ?? EMPTY, this.bytesOf(after) ?? EMPTY];
        const edit = { step: step.number, label: step.label, prompt: step.title, read };
        if (!edits.get(path)?.push(edit)) edits.set(path, [edit]);
      }
    }
    return edits;
  }

  /** Writes files as a step of its own, which `/undo` takes back. Resolves to its number. */
  rewrite(rewrites: readonly Rewrite[], label: string, signal: AbortSignal): Promise<number> {
    const { sessionStore } = this.checkpoints;
    const saved = async (content?: FileContent): Promise<Version | undefined> =>
      content && { kind: 'file', mode: content.mode, hash: await sessionStore.blobs.put(content.bytes) };
    return sessionStore.working(async () => {
      const changes: Change[] = [];
      // A reversal leads from `after` to `before`.
      for (const { absolute, from, to } of rewrites)
        changes.push({ path: absolute, before: await saved(to), after: await saved(from) });
      return this.reverse({ kind: 'restore', label, steps: [], changes, own: true }, signal);
    });
  }

  /** Those of these steps that have not been reversed or pruned. */
  async standing(numbers: readonly number[]): Promise<number[]> {
    const timeline = await this.checkpoints.timeline();
    const stands = timeline.steps.filter((step) => numbers.includes(step.number) && !timeline.isReversed(step));
    return stands.map(({ number }) => number);
  }

  /** Does what `/undo` would do if this step were the last turn. */
  async undoStep(number: number, signal: AbortSignal): Promise<void> {
    const steps = (await this.checkpoints.timeline()).steps.filter((step) => step.number === number);
    const changes = steps.flatMap((step) => step.changes);
    await this.reverse({ kind: 'undo', label: `undo ${steps[0]?.title}`, steps, changes, own: true }, signal);
  }

  /** Those of these files that are not as the session's steps last left them, by name. */
  async drifted(absolutes: readonly string[]): Promise<string[]> {
    const { sessionStore, environment } = this.checkpoints;
    const { steps } = await this.checkpoints.timeline();
    const latest = new Map(steps.flatMap(({ changes }) => changes.map((change) => [change.path, change] as const)));
    return sessionStore.working(async () => {
      const present = new Present(sessionStore.blobs, environment.limits());
      const drift: Change[] = [];
      for (const change of absolutes.flatMap((path) => latest.get(path) ?? [])) {
        const now = await present.at(change.path);
        if (!gapOf(change) && !same(now, change.after))
          drift.push({ path: change.path, before: change.after, after: now });
      }
      const what = ({ before, after }: Change): string => (!after ? 'gone' : before ? 'changed' : 'there again');
      return noteworthy(drift).map((change) => `${nameOf(environment.root, change.path)} (${what(change)})`);
    });
  }

  private bytesOf(version: Version | undefined): Buffer | undefined {
    const hash = hashOf(version);
    return hash === undefined ? undefined : this.checkpoints.sessionStore.blobs.find(hash);
  }

  private sides(change: Change): Promise<FileSides> {
    const { sessionStore, environment } = this.checkpoints;
    const { blobs } = sessionStore;
    return sessionStore.working(async () => {
      const now = await new Present(blobs, environment.limits()).at(change.path);
      const without = gapOf(change)
        ? change.before
        : await takeOut(change, now, blobs).catch(() => 'conflict' as const);
      blobs.flush();
      const before = without === 'conflict' ? change.before : without;
      const stamp = hashOf(now) ?? JSON.stringify(now ?? null);
      const [old, current] = [before, now].map((version) => {
        const bytes = this.bytesOf(version);
        return bytes && version?.kind === 'file' ? { bytes, mode: version.mode } : undefined;
      });
      if (gapOf(change) || (before && !old) || (now && !current)) {
        const [diff] = await diffsOf([gapOf(change) ? change : { ...change, before, after: now }], blobs, environment);
        return { opaque: diff?.note ?? 'no longer differs', stamp };
      }
      const left = without === 'conflict' ? (this.bytesOf(change.after) ?? EMPTY) : undefined;
      return { before: old, now: current, left, stamp };
    });
  }

  private async reverse(reversal: Reversal, signal: AbortSignal): Promise<number> {
    const proposal = await this.checkpoints.propose(reversal, false, signal);
    if (proposal.files.length === 0) throw new CairnError(['Nothing was changed.', ...proposal.leftovers].join(' '));
    await this.checkpoints.carryOut(proposal, signal);
    return (await this.checkpoints.timeline()).steps.at(-1)?.number ?? 0;
  }
}

/** The steps' changes to some paths, with the folders that were made for them or removed with them. */
function reversalOf(all: readonly Step[], paths: readonly string[], label: string): Reversal {
  const every = all.flatMap(({ changes }) => changes);
  const wanted = wholeDatabases(every, (path) => paths.includes(path));
  const counts = ({ path, before, after }: Change): boolean =>
    wanted.has(path) ||
    (!(before && after) && (before ?? after)?.kind === 'folder' && paths.some((file) => isWithin(path, file)));
  const steps = all.filter(({ changes }) => changes.some(counts));
  return { kind: 'restore', label, steps, changes: every.filter(counts), own: true };
}
