import type { AgentEvent, DoneReason, Operation } from '../protocol/events.ts';
import type { Verdict } from '../protocol/extension.ts';
import type { Input } from '../protocol/inputs.ts';
import type { ToolCall, UserMessage } from '../protocol/messages.ts';
import type { Mode } from '../protocol/modes.ts';
import type { Answer, PermissionQuestion, Question } from '../protocol/questions.ts';
import type { CallOutcome, Repeats } from './repeats.ts';

/**
 * The calls of one reply. They pass the gate one at a time, and none is prepared until the change
 * before it has landed, so that its preview is true. Reads then run side by side.
 */
export interface Batch {
  /** The calls that have asked or still may, for the dialog's "1 of 2". */
  total: number;
  waiting: ToolCall[];
  current?: { call: ToolCall; stage: 'preparing' | 'asking' | 'permitted' | 'changing'; readOnly: boolean };
  reading: ToolCall[];
  outcomes: CallOutcome[];
}

/**
 * Why a reply is no answer. A `garbled` one ends in a call that cannot be read; a `doubtful` one holds what may be a
 * call or an example; and one that the provider `refused` is not worth asking for again.
 */
export type Flaw = 'cut' | 'empty' | 'garbled' | 'doubtful' | 'refused';

/** What the machine has the model told, to keep it going. */
export type Advice =
  | { kind: 'cut' | 'empty' | 'garbled'; attempt: number; of: number }
  | { kind: 'doubtful' | 'repeated-call' }
  | { kind: 'last-steps'; left: number };

/** Why there is no room: the conversation is near the window, or the provider said that it is past it. */
type CompactionCause = 'limit' | 'overflow';

type Phase =
  | { name: 'idle' }
  | { name: 'streaming' }
  | { name: 'compacting'; cause: CompactionCause }
  | { name: 'calling'; batch: Batch }
  | { name: 'checking' }
  /** Interrupted or at a `limit`, and waiting for work in flight. `open` calls have no result yet. */
  | { name: 'stopping'; open: ToolCall[]; limit?: string }
  | { name: 'ending'; reason: DoneReason; error?: string };

export interface OpenQuestion {
  id: string;
  question: Question;
  /** Whether the answer decides the batch's current call. Otherwise running code waits for it. */
  gates: boolean;
  /** The operation that asks; absent for the turn's own questions. */
  operationId?: string;
}

export interface State {
  phase: Phase;
  mode: Mode;
  maxSteps: number;
  /** Requests made in this turn. */
  steps: number;
  repeats: Repeats;
  /** Flawed replies in a row. */
  flaws: number;
  steering: UserMessage[];
  /** The user's commands that are running, beside the turn or in its place. */
  operations: Operation[];
  /** A `continue` waits for an operation to end. */
  continuing: boolean;
  /** The first is on show. */
  questions: OpenQuestion[];
  /** Questions asked so far; it numbers them, so that a stale answer matches none. */
  asked: number;
}

export type Preparation =
  | { verdict: 'run'; readOnly: boolean }
  | { verdict: 'ask'; readOnly: boolean; question: PermissionQuestion }
  /** Invalid or refused. `answer` will report why. */
  | { verdict: 'fail' };

/** An input as the machine takes it: a slash or shell command has been looked up, and is an operation by then. */
export type AgentInput = Exclude<Input, { type: 'command' | 'shell' }> | { type: 'operation'; operation: Operation };

/** What the machine hears: an input, or how an effect came out. */
export type Signal =
  | AgentInput
  | { type: 'operation_ended'; id: string }
  | { type: 'replied'; calls: ToolCall[]; flaw?: Flaw }
  | { type: 'halt'; limit: string }
  | { type: 'over_budget'; cause: CompactionCause }
  | { type: 'compacted' }
  | { type: 'prepared'; id: string; preparation: Preparation }
  | { type: 'executed'; id: string; outcome: CallOutcome }
  | { type: 'ask'; id: string; question: Question; operationId?: string }
  | { type: 'checked'; verdict: Verdict }
  | { type: 'failed'; error: string }
  | { type: 'settled' }
  | { type: 'ended' };

export type Effect =
  /** Stores the prompts, then asks the model. */
  | { type: 'request'; prompts: UserMessage[]; after: 'start' | 'batch' | 'reply' | CompactionCause }
  | { type: 'compact'; cause: CompactionCause }
  | { type: 'prepare'; call: ToolCall }
  | { type: 'execute'; call: ToolCall }
  /** Gives a call that will not run its result. */
  | { type: 'answer'; call: ToolCall; why: 'unfit' | 'stopped' | 'held' | Extract<Answer, { choice: 'no' }> }
  | { type: 'resolve'; id: string; answer: Answer }
  | { type: 'remember'; rules: string[]; scope: 'session' | 'project' }
  | { type: 'advise'; advice: Advice }
  | { type: 'check' }
  | { type: 'abort' }
  | { type: 'end'; reason: DoneReason; error?: string }
  | { type: 'done'; reason: DoneReason; error?: string }
  | { type: 'emit'; event: AgentEvent }
  | { type: 'start_operation' | 'refuse_operation' | 'abort_operation'; id: string };

export type Step = [State, Effect[]];

export function initialState(mode: Mode, maxSteps: number): State {
  return {
    phase: { name: 'idle' },
    mode,
    maxSteps,
    steps: 0,
    repeats: new Map(),
    flaws: 0,
    steering: [],
    operations: [],
    continuing: false,
    questions: [],
    asked: 0,
  };
}
