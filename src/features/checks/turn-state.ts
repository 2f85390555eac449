import type { CheckResult, Proof } from '../../protocol/events.ts';
import type { DueMarks } from './due.ts';
import type { Approvals } from './run-check.ts';
import type { SeenRun } from './test-run.ts';
import type { UnrunTests } from './unrun-tests.ts';

/** Counts that only grow. An action is any call that may have changed something, a file or not. */
export interface Progress {
  changes: number;
  actions: number;
}

/** What holds for one turn only: between turns the user may change anything. */
export class TurnState {
  readonly progress: Progress = { changes: 0, actions: 0 };
  /** What the model changed, and what earlier turns left unchecked. Relative to the workspace. */
  readonly paths = new Set<string>();
  /** The checks, by command. */
  readonly results = new Map<string, Progress & { result: CheckResult }>();
  /** The model's own commands that passed, in case one is a check. */
  readonly passed = new Map<string, Progress & { output: string }>();
  /** The runs of tests that were no check, by command. */
  readonly testRuns = new Map<string, Progress & SeenRun>();
  /** `actions` at each time that failures went back to the model. */
  readonly rounds: number[] = [];
  readonly unrun: UnrunTests;
  readonly approvals: Approvals;
  /** What was due when the turn began. */
  readonly inherited: DueMarks;
  /** What is due, once this turn has set it. */
  marks?: DueMarks;
  /** What the last look at the files settled. It holds while `changes` does. */
  settled?: { changes: number; marks: DueMarks };
  proof?: Progress & { result: Proof };
  /** The results that front ends were last sent. */
  announced: CheckResult[] = [];
  changesAtBatch = 0;
  reminded = false;
  toldUnproved = false;

  constructor(unrun: UnrunTests, approvals: Approvals, inherited: DueMarks) {
    this.unrun = unrun;
    this.approvals = approvals;
    this.inherited = inherited;
  }

  get due(): DueMarks {
    return this.marks ?? this.inherited;
  }

  /** A change to Markdown alone runs no detected check. */
  get changedCode(): boolean {
    return [...this.paths].some((path) => !/\.(md|markdown)$/i.test(path));
  }

  /** A failure may be down to something other than files, which any action could fix. */
  holds(at: Progress, failed: boolean): boolean {
    return at.changes === this.progress.changes && (!failed || at.actions === this.progress.actions);
  }
}
