import type { Display, FileDiff, Todo } from './display.ts';
import type { Effort, Mode } from './modes.ts';
import type { Question } from './questions.ts';
import type { RaceEvent } from './verdicts/race.ts';

export type Activity = 'idle' | 'streaming' | 'approving' | 'executing' | 'checking' | 'compacting' | 'stopping';

export type DoneReason = 'finished' | 'failed' | 'limit' | 'checks' | 'interrupted';

export interface Usage {
  /** Includes `cached`. */
  input: number;
  output: number;
  cached: number;
  /** US dollars; absent when the price is unknown. */
  cost?: number;
}

export interface Refusal {
  id: string;
  name: string;
  subject: string;
  reason: string;
}

export type TextRange = [from: number, to: number];

export interface NoticeEvent {
  type: 'notice';
  text: string;
  level?: 'info' | 'warning' | 'error';
}

/** The files that a turn changed. It comes just before `done`. */
export interface ChangesEvent {
  type: 'changes';
  files: Array<Omit<FileDiff, 'hunks'>>;
  /** Git's view of the work tree, in one line. */
  git?: string;
}

export interface CheckResult {
  name: string;
  command?: string;
  /** `missing` is a check that the project lacks, and `unavailable` one that lacks its program. Only a receipt has the last three. */
  status: 'passed' | 'failed' | 'missing' | 'refused' | 'unavailable' | 'stale' | 'unrun' | 'unknown';
  /** It failed in the same way before the change. */
  old?: boolean;
  newErrors?: number;
  oldErrors?: number;
  /** Why nothing firmer can be said. */
  reason?: string;
  /** A failed check's output, with what is new first. */
  output?: string;
  ms?: number;
}

export interface ChecksEvent {
  type: 'checks';
  results: CheckResult[];
}

/** What came of running the changed tests with the other changes, and without them. */
export interface Proof {
  verdict: 'proved' | 'weak' | 'unproved' | 'failing' | 'unknown';
  tests: string[];
  /** How many fail without the change, where the runner names them. */
  count?: number;
  /** They are `failing` just as they did before the change. */
  old?: boolean;
  reason?: string;
  command?: string;
  output?: string;
}

export type ProofEvent = { type: 'proof' } & Proof;

export interface EditedTest {
  path: string;
  /** Absent when it is about the whole file. */
  name?: string;
  change: 'edited' | 'skipped' | 'removed';
}

/** How the checks and the tests stand at a turn's end, when the last `checks` and `proof` do not say it all. */
export interface ReceiptEvent {
  type: 'receipt';
  checks: CheckResult[];
  proof?: Proof;
  editedTests: EditedTest[];
}

/** The files that a command changed: the first few, and how many in all. */
export interface CommandChanges {
  files: Array<Pick<FileDiff, 'path' | 'added' | 'removed'>>;
  count: number;
}

export interface ToolResultEvent {
  type: 'tool_result';
  id: string;
  name: string;
  ok: boolean;
  text: string;
  subject?: string;
  display?: Display;
  refused?: boolean;
  /** It never ran, because the user gave a reason for saying no to an earlier call of its reply. */
  held?: boolean;
  changed?: CommandChanges;
  ms?: number;
}

export interface DoneEvent {
  type: 'done';
  reason: DoneReason;
  error?: string;
  refused: Refusal[];
  ms: number;
}

/** A session's tokens and cost so far. */
export interface Totals extends Usage {
  /** The tokens that the last request and its reply took of the window. */
  context: number;
}

/** All that a status bar shows. */
export interface SessionStatus {
  /** Empty until the first message. */
  title: string;
  /** Whether the session has any message. */
  begun: boolean;
  mode: Mode;
  /** Absolute. */
  folder: string;
  branch?: string;
  provider?: string;
  model?: string;
  effort?: Effort;
  totals: Totals;
  /** The model's window in tokens, once it has been used. */
  window?: number;
  /** The profile, lesson, outcome, sandbox and jobs, where there are any. */
  badges: string[];
  todos: Todo[];
}

/** A slash command or a `!command` of the user's, while it runs. */
export interface Operation {
  id: string;
  /** `/compact`, or `!` for a shell command. */
  name: string;
  /** Set for one that no turn may run beside: what the session is doing meanwhile. */
  activity?: Extract<Activity, 'executing' | 'checking' | 'compacting'>;
}

/** How the user's own `!command` ended. */
export interface ShellRun {
  command: string;
  output: string;
  /** Absent when it was stopped, or runs on as a `job`. */
  exitCode?: number;
  job?: string;
  ms: number;
}

/** A command that runs on while the conversation does. */
export interface JobInfo {
  id: string;
  command: string;
  /** `failed` is any ending but exit code 0 and being stopped. */
  state: 'running' | 'done' | 'failed' | 'stopped';
  /** Such as `is running` or `ended with exit code 2`. */
  summary: string;
  exitCode?: number;
  /** It has a terminal, and so takes input. */
  tty: boolean;
  /** For one that outlives Cairn, its id in `cairn jobs`. */
  keptAs?: string;
}

export type RecordedEvent = NoticeEvent | ChangesEvent | ChecksEvent | ProofEvent | ReceiptEvent;

type OwnEvent =
  | { type: 'session'; id: string }
  | { type: 'state'; state: Activity }
  | { type: 'mode'; mode: Mode }
  /** What a long piece of work is doing now. */
  | { type: 'progress'; text: string }
  /** A prompt or a piece of steering has joined the conversation. */
  | { type: 'user'; text: string; attachments: string[]; pastes?: TextRange[] }
  /** The steering that waits for the next step. */
  | { type: 'queue'; texts: string[] }
  /** Steering that an interrupted or failed turn never delivered, for the front end to hand back. */
  | { type: 'returned'; texts: string[] }
  | { type: 'text'; delta: string }
  | { type: 'reasoning'; delta: string }
  /** The model has begun to write a call. */
  | { type: 'composing'; name: string }
  /** The request will be sent again: discard the text and reasoning that it has streamed. */
  | { type: 'retry'; attempt: number; of: number; delayMs: number; reason: string }
  /** Ends each reply; one per request. `model` is `provider/model`. The next reply goes on from one that was `cut`. */
  | ({ type: 'usage'; model?: string; cut?: boolean } & Usage)
  /** The answer as a value that fits the session's `outputSchema`. */
  | { type: 'output'; value: unknown }
  | { type: 'tool_call'; id: string; name: string; args: unknown; subject: string }
  | { type: 'tool_start'; id: string }
  | { type: 'tool_output'; id: string; delta: string }
  | ToolResultEvent
  /** The user's commands that are running now. */
  | { type: 'operations'; running: Operation[] }
  | { type: 'shell_start'; id: string; command: string }
  | { type: 'shell_output'; id: string; delta: string }
  | ({ type: 'shell_result'; id: string } & ShellRun)
  /** A job has started or ended. */
  | { type: 'job'; job: JobInfo }
  /** A slash command's answer. */
  | { type: 'display'; display: Display }
  /** One question is open at a time, until its `answered`. `operationId` is there when a command asks, not the turn. */
  | { type: 'approval'; id: string; question: Question; operationId?: string }
  | { type: 'answered'; id: string }
  /** A call, an undo or a restore has just changed these files, relative to the workspace. */
  | { type: 'files_changed'; paths: string[] }
  /** The conversation now takes about this many tokens, and earlier notes may have left it. */
  | { type: 'compacted'; tokens: number }
  | { type: 'status'; status: SessionStatus }
  | RaceEvent
  | RecordedEvent
  | DoneEvent;

/** What every front end receives, and `--json` prints. A sub-agent's events carry `parentCallId`. */
export type AgentEvent = OwnEvent & { parentCallId?: string };
