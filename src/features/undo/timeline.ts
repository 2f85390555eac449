import { wholeDatabases } from './sqlite/members.ts';
import type { Step } from './store/log.ts';
import { type Change, chainsOf, gapOf, isRoutine } from './store/version.ts';

/** Some changes to reverse, oldest first, and what the step that reverses them will be. */
export interface Reversal {
  kind: 'undo' | 'redo' | 'restore';
  label: string;
  steps: Step[];
  changes: Change[];
  /** False when the steps belong to another session. */
  own: boolean;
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
      return { kind: 'undo', label: `undo ${steps[0]?.title}`, steps, changes, own: true };
    }
    return undefined;
  }

  redo(skipped: ReadonlySet<string> = new Set()): Reversal | undefined {
    const stands = (step: Step): boolean => this.standing(step).some(({ path }) => !skipped.has(path));
    const step = this.steps.findLast((each) => each.kind === 'undo' && stands(each));
    const label = step?.label.replace(/^(undo )?/, 'redo ') ?? '';
    return step && { kind: 'redo', label, steps: [step], changes: this.standing(step), own: true };
  }

  /** The latest call's changes that have not been reversed in any way. */
  rollback(wanted: (path: string) => boolean): Reversal | undefined {
    for (const step of this.steps.toReversed()) {
      const paths = wholeDatabases(step.changes, wanted);
      const changes = step.kind === 'call' ? this.inForce(step).filter(({ path }) => paths.has(path)) : [];
      if (!changes.every(isRoutine))
        return { kind: 'restore', label: `roll back #${step.number}`, steps: [step], changes, own: true };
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
    return { kind: 'restore', label: `revert #${step.number}`, steps: [step], changes: this.inForce(step), own: true };
  }

  /** Everything since the session had this many messages, for a fork to reverse. */
  since(messages: number): Reversal {
    const steps = this.steps.filter((step) => step.messages > messages && step.kind !== 'stray' && !opensFork(step));
    const changes = steps.flatMap((step) => step.changes);
    return { kind: 'undo', label: 'undo the turns after the fork', steps, changes, own: false };
  }

  /** Never true of a step that changed something of which there is no copy: an undo only passes over that. */
  isReversed(step: Step): boolean {
    const covered = step.changes.every((change) => isRoutine(change) || !gapOf(change));
    return step.changes.length > 0 && covered && this.inForce(step).every(isRoutine);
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
    const revived = step.kind === 'redo' && !forced ? (this.byNumber.get(targets[0] ?? 0)?.reverses?.steps ?? []) : [];
    for (const key of this.keys(revived, paths)) this.undone.delete(key);
    const turn = this.byNumber.get(revived[0] ?? 0)?.turn ?? step.turn;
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
