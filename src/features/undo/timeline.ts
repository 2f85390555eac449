import { wholeDatabases } from './sqlite/members.ts';
import type { Step } from './store/log.ts';
import { type Change, chainsOf, gapsOf, isRoutine } from './store/version.ts';

/** Some changes to reverse, oldest first, and what the step that reverses them will be. */
export interface Reversal {
  kind: 'undo' | 'redo' | 'restore';
  label: string;
  steps: Step[];
  changes: Change[];
  /** False when the steps belong to another session. */
  own: boolean;
  /** The paths that the user has left out. They stay as they are, and count as dealt with. */
  kept?: string[];
}

const keyOf = (step: number, path: string): string => `${step} ${path}`;

/** It took back the parent's later work, which this session never had, so there is nothing in it to reverse. */
const opensFork = ({ kind, reverses }: Step): boolean => kind === 'undo' && reverses?.steps.length === 0;

/** Whether anything differs once those that cancel out are dropped. */
export function leaveAnything(changes: readonly Change[]): boolean {
  return ![...chainsOf(changes).values()].flat().every(isRoutine);
}

/** What a session's steps add up to: which of them still stand, and which comes next in each direction. */
export class Timeline {
  readonly steps: readonly Step[];
  private readonly byNumber: Map<number, Step>;
  private readonly undone = new Set<string>();
  /** The restores that have reversed each change. They count only while they stand themselves. */
  private readonly restoredBy = new Map<string, number[]>();
  /** The undos that a redo has dealt with, if only in part. */
  private readonly redone = new Set<number>();
  /** The turns that `/undo` can reach, the next one last. */
  private readonly turns = new Map<number, Step[]>();

  constructor(steps: readonly Step[]) {
    this.steps = steps;
    this.byNumber = new Map(steps.map((step) => [step.number, step]));
    for (const step of steps) this.replay(step);
  }

  /** The latest turn that left anything changed, other than the `skipped` paths. */
  undo(skipped: ReadonlySet<string> = new Set()): Reversal | undefined {
    for (const steps of [...this.turns.values()].reverse()) {
      const changes = steps.flatMap((step) => this.standing(step));
      if (!leaveAnything(changes.filter(({ path }) => !skipped.has(path)))) continue;
      return this.resumed({ kind: 'undo', label: `undo ${steps[0]?.title}`, steps, changes, own: true });
    }
    return undefined;
  }

  redo(skipped: ReadonlySet<string> = new Set()): Reversal | undefined {
    for (const step of this.steps.toReversed()) {
      if (step.kind !== 'undo') continue;
      const tries = this.redone.has(step.number) ? [] : this.triesBefore(step);
      const changes = [...tries.flatMap((each) => each.changes), ...this.standing(step)];
      if (changes.every(({ path }) => skipped.has(path))) continue;
      const label = step.label.replace(/^(undo )?/, 'redo ');
      return this.resumed({ kind: 'redo', label, steps: [...tries, step], changes, own: true });
    }
    return undefined;
  }

  /** The latest call's changes that have not been reversed in any way. */
  rollback(wanted: (path: string) => boolean): Reversal | undefined {
    for (const step of this.steps.toReversed()) {
      const paths = wholeDatabases(step.changes, wanted);
      const changes = step.kind === 'call' ? this.inForce(step).filter(({ path }) => paths.has(path)) : [];
      if (!changes.every(isRoutine))
        return this.resumed({ kind: 'restore', label: `roll back #${step.number}`, steps: [step], changes, own: true });
    }
    return undefined;
  }

  /** Takes a step's files back to how they were before it, through all that the session has done to them since. */
  restore(step: Step, wanted: (path: string) => boolean): Reversal {
    const paths = wholeDatabases(step.changes, wanted);
    const touched = ({ path }: Change): boolean => paths.has(path);
    const steps = this.steps.filter((each) => each.number >= step.number && each.changes.some(touched));
    const changes = steps.filter((each) => each === step || each.kind !== 'stray').flatMap((each) => each.changes);
    return { kind: 'restore', label: `restore #${step.number}`, steps, changes: changes.filter(touched), own: true };
  }

  /** Takes back one step alone, and keeps what came after it. */
  revert(step: Step): Reversal {
    const changes = this.inForce(step);
    return this.resumed({ kind: 'restore', label: `revert #${step.number}`, steps: [step], changes, own: true });
  }

  /** Everything since the session had this many messages, for a fork to reverse. */
  since(messages: number): Reversal {
    const steps = this.steps.filter((step) => step.messages > messages && step.kind !== 'stray' && !opensFork(step));
    const changes = steps.flatMap((step) => step.changes);
    return { kind: 'undo', label: 'undo the turns after the fork', steps, changes, own: false };
  }

  /** Whether an undo since that time has taken back something from before it. */
  wentPast(time: number): boolean {
    const undos = this.steps.filter((step) => step.kind === 'undo' && !step.unfinished && step.time > time);
    return undos.some((undo) => this.targetsOf(undo).some((target) => target.time <= time));
  }

  /** Never true of a step that changed something of which there is no copy: an undo only passes over that. */
  isReversed(step: Step): boolean {
    const covered = gapsOf(step.changes).length === 0;
    return step.changes.length > 0 && covered && this.inForce(step).every(isRoutine);
  }

  /** Adds the earlier tries that stopped part-way, so that what is left to do is what they all add up to. */
  private resumed(reversal: Reversal): Reversal {
    const { kind, steps, changes } = reversal;
    const targets = new Set(steps.map(({ number }) => number));
    const tries = this.steps.filter(
      (step) =>
        step.unfinished &&
        step.kind === kind &&
        step.reverses?.steps.some((number) => targets.has(number)) &&
        this.inForce(step).length > 0,
    );
    return {
      ...reversal,
      steps: [...steps, ...tries],
      changes: changes.concat(tries.flatMap((step) => this.inForce(step))),
    };
  }

  /** The unfinished undos that this one completed. */
  private triesBefore(undo: Step): Step[] {
    const targets = undo.unfinished ? [] : this.targetsOf(undo);
    return targets.filter(({ unfinished, kind }) => unfinished && kind === 'undo');
  }

  private targetsOf(step: Step | undefined): Step[] {
    return (step?.reverses?.steps ?? []).flatMap((number) => this.byNumber.get(number) ?? []);
  }

  /** A step's changes that have been neither undone nor restored. */
  private inForce(step: Step): Change[] {
    return this.standing(step).filter(({ path }) =>
      (this.restoredBy.get(keyOf(step.number, path)) ?? []).every((by) => this.undone.has(keyOf(by, path))),
    );
  }

  private standing(step: Step): Change[] {
    return step.changes.filter(({ path }) => !this.undone.has(keyOf(step.number, path)));
  }

  private replay(step: Step): void {
    const { steps: targets = [], paths = [], forced = false } = step.reverses ?? {};
    for (const key of this.keys(targets, paths)) {
      if (step.kind !== 'restore') this.undone.add(key);
      else this.restoredBy.set(key, [...(this.restoredBy.get(key) ?? []), step.number]);
    }
    if (step.kind === 'undo' || step.kind === 'stray') return;
    // A plain redo brings its turn back. A forced one overwrote something, so it is what the next undo reverses.
    const isRedo = step.kind === 'redo' && !step.unfinished;
    const undo = isRedo ? this.targetsOf(step).findLast(({ kind }) => kind === 'undo') : undefined;
    if (undo) this.redone.add(undo.number);
    // Taking back half an undo leaves the turn as it stood before.
    if (undo?.unfinished && !forced) return;
    const revived = forced ? [] : this.targetsOf(undo).filter(({ kind }) => kind !== 'undo');
    const waiting = new Set(undo ? this.standing(undo).map(({ path }) => path) : []);
    const back = (undo?.reverses?.paths ?? []).filter((path) => !waiting.has(path));
    for (const key of this.keys(
      revived.map(({ number }) => number),
      back,
    ))
      this.undone.delete(key);
    const turn = revived[0]?.turn ?? step.turn;
    const members = this.turns.get(turn) ?? [];
    this.turns.delete(turn);
    this.turns.set(turn, turn === step.turn ? [...members, step] : members);
  }

  private keys(steps: readonly number[], paths: readonly string[]): string[] {
    const wanted = new Set(paths);
    return steps.flatMap((number) =>
      (this.byNumber.get(number)?.changes ?? []).flatMap(({ path }) => (wanted.has(path) ? keyOf(number, path) : [])),
    );
  }
}
