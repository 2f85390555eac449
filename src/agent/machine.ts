import type { Activity, DoneReason } from '../protocol/events.ts';
import { type ToolCall, textOf } from '../protocol/messages.ts';
import type { Answer } from '../protocol/questions.ts';
import { abortOperations, dismiss, endOperation, exclusiveOperation, isRunning, startOperation } from './operations.ts';
import { type CallOutcome, countRepeats } from './repeats.ts';
import type { Advice, Batch, Effect, Flaw, OpenQuestion, Preparation, Signal, State, Step } from './state.ts';

/** How often in a row the model is asked again after a flawed reply. */
const MAX_RECOVERIES = 3;
/** The model is warned when this many steps are left, or half of a small limit. */
const LAST_STEPS = 5;
/** A read may be a process or a sub-agent. */
const MAX_READS = 16;

const GIVING_UP: Record<Exclude<Flaw, 'doubtful'>, [DoneReason, string]> = {
  cut: [
    'limit',
    "Stopped: the replies keep being cut off at the model's output limit. Ask for less at a time, or raise maxOutput.",
  ],
  empty: ['failed', 'The model keeps sending empty replies. Try again, or try another model.'],
  garbled: [
    'failed',
    "The model keeps writing calls that cannot be read. Check the server's chat template, or try another model.",
  ],
  refused: ['failed', 'The model refused the task. Put it another way, or try another model.'],
};

/** The whole of the agent's logic. A signal that does not fit the phase is stale, and changes nothing. */
export function step(state: State, signal: Signal): Step {
  const { phase } = state;
  switch (signal.type) {
    case 'prompt':
      return beginIfFree({ ...state, steering: [...state.steering, signal.message] });
    case 'continue':
      return phase.name === 'idle' ? beginIfFree({ ...state, continuing: true }) : [state, []];
    case 'operation':
      return startOperation(state, signal.operation);
    case 'cancel':
      return abortOperations(state, [signal.id]);
    case 'operation_ended':
      return chain(endOperation(state, signal.id), beginIfFree);
    case 'retract':
      return [{ ...state, steering: [] }, []];
    case 'set_mode':
      return [{ ...state, mode: signal.mode }, []];
    case 'interrupt':
      return chain(
        abortOperations(
          state,
          state.operations.map(({ id }) => id),
        ),
        interruptTurn,
      );
    case 'halt':
      return working(state) ? stop(state, signal.limit) : [state, []];
    case 'ask':
      if (!(signal.operationId ? isRunning(state, signal.operationId) : working(state)))
        return [state, [{ type: 'resolve', id: signal.id, answer: { choice: 'no' } }]];
      return [{ ...state, questions: [...state.questions, { ...signal, gates: false }] }, []];
    case 'answer':
      return state.questions[0]?.id === signal.id ? answered(state, state.questions[0], signal.answer) : [state, []];
    case 'replied':
      if (phase.name === 'stopping')
        return [{ ...state, phase: { ...phase, open: [...phase.open, ...signal.calls] } }, []];
      return phase.name === 'streaming' ? replied(state, signal.calls, signal.flaw) : [state, []];
    case 'over_budget':
      if (phase.name !== 'streaming') return [state, []];
      return [
        { ...state, phase: { name: 'compacting', cause: signal.cause } },
        [{ type: 'compact', cause: signal.cause }],
      ];
    case 'compacted':
      if (phase.name !== 'compacting') return [state, []];
      return [{ ...state, phase: { name: 'streaming' } }, [{ type: 'request', prompts: [], after: phase.cause }]];
    case 'prepared':
      return phase.name === 'calling' ? prepared(state, phase.batch, signal.id, signal.preparation) : [state, []];
    case 'executed':
      if (phase.name === 'stopping')
        return [{ ...state, phase: { ...phase, open: without(phase.open, signal.id) } }, []];
      return phase.name === 'calling' ? executed(state, phase.batch, signal.id, signal.outcome) : [state, []];
    case 'checked':
      if (phase.name !== 'checking') return [state, []];
      if (signal.verdict === 'failed') return end(state, 'checks', 'The checks still fail.');
      return signal.verdict === 'continue' ? request(state, 'reply') : end(state, 'finished');
    case 'failed':
      return working(state) && phase.name !== 'calling' ? end(state, 'failed', signal.error) : [state, []];
    case 'settled': {
      if (phase.name !== 'stopping') return [state, []];
      return after(phase.open.map(skip), end(state, phase.limit ? 'limit' : 'interrupted', phase.limit, false));
    }
    case 'ended': {
      if (phase.name !== 'ending') return [state, []];
      const idle: State = { ...state, phase: { name: 'idle' } };
      const done: Effect = { type: 'done', reason: phase.reason, error: phase.error };
      return after([done], beginIfFree(idle));
    }
  }
}

export function activityOf(state: State): Activity {
  const { phase, questions } = state;
  if (phase.name === 'idle') return exclusiveOperation(state)?.activity ?? 'idle';
  if (questions.some(({ operationId }) => !operationId)) return 'approving';
  if (phase.name === 'calling') return 'executing';
  if (phase.name === 'ending') return phase.reason === 'interrupted' ? 'stopping' : 'checking';
  return phase.name;
}

const working = ({ phase }: State): boolean => ['streaming', 'compacting', 'calling', 'checking'].includes(phase.name);
const after = (first: Effect[], [state, effects]: Step): Step => [state, [...first, ...effects]];
const chain = ([state, effects]: Step, next: (state: State) => Step): Step => after(effects, next(state));
const without = (calls: ToolCall[], id: string): ToolCall[] => calls.filter((call) => call.id !== id);
const skip = (call: ToolCall): Effect => ({ type: 'answer', call, why: 'stopped' });
const advise = (advice: Advice): Effect => ({ type: 'advise', advice });
const calling = (state: State, batch: Batch): State => ({ ...state, phase: { name: 'calling', batch } });

/** Starts a turn, if one is wanted and nothing is in its way. */
function beginIfFree(state: State): Step {
  const wanted = state.continuing || state.steering.length > 0;
  if (!wanted || state.phase.name !== 'idle' || exclusiveOperation(state)) return [state, []];
  return request({ ...state, steps: 0, repeats: new Map(), flaws: 0, continuing: false }, 'start');
}

function interruptTurn(state: State): Step {
  if (working(state)) return stop(state);
  if (state.phase.name !== 'idle' || (!state.continuing && state.steering.length === 0)) return [state, []];
  // The turn was waiting for an operation. It ends without beginning, for the sake of whoever awaits it.
  const [released, effects] = release({ ...state, continuing: false }, true);
  return [released, [...effects, { type: 'emit', event: { type: 'done', reason: 'interrupted', refused: [], ms: 0 } }]];
}

function request(state: State, from: 'start' | 'batch' | 'reply'): Step {
  if (state.steps >= state.maxSteps)
    return end(
      state,
      'limit',
      `Stopped at the limit of ${state.maxSteps} steps. Send a message to go on, or raise --max-steps.`,
    );
  const left = state.maxSteps - state.steps;
  const warning =
    left === Math.min(LAST_STEPS, Math.floor(state.maxSteps / 2)) ? [advise({ kind: 'last-steps', left })] : [];
  return [
    { ...state, phase: { name: 'streaming' }, steps: state.steps + 1, steering: [] },
    [...warning, { type: 'request', prompts: state.steering, after: from }],
  ];
}

function replied(before: State, calls: ToolCall[], flaw?: Flaw): Step {
  // A reply that was cut off after a whole call still gets somewhere.
  const state = { ...before, flaws: flaw && calls.length < 2 ? before.flaws + 1 : 0 };
  if (calls.length) return advance(state, { total: calls.length, waiting: calls, reading: [], outcomes: [] });
  if (state.steering.length) return request(state, 'reply');
  if (flaw === 'doubtful' && state.flaws === 1) return after([advise({ kind: flaw })], request(state, 'reply'));
  if (!flaw || flaw === 'doubtful') return [{ ...state, phase: { name: 'checking' } }, [{ type: 'check' }]];
  if (flaw === 'refused' || state.flaws > MAX_RECOVERIES) return end(state, ...GIVING_UP[flaw]);
  return after([advise({ kind: flaw, attempt: state.flaws, of: MAX_RECOVERIES })], request(state, 'reply'));
}

/** Starts whatever in the batch can start, or leaves it when every call has its result. */
function advance(state: State, batch: Batch): Step {
  const { current, reading, waiting } = batch;
  if (current?.stage === 'permitted') {
    const execute: Effect = { type: 'execute', call: current.call };
    if (current.readOnly && reading.length < MAX_READS)
      return after([execute], advance(state, { ...batch, current: undefined, reading: [...reading, current.call] }));
    if (!reading.length) return [calling(state, { ...batch, current: { ...current, stage: 'changing' } }), [execute]];
  }
  const [call, ...rest] = waiting;
  if (!current && call) {
    const next: Batch = { ...batch, waiting: rest, current: { call, stage: 'preparing', readOnly: false } };
    return [calling(state, next), [{ type: 'prepare', call }]];
  }
  return current || reading.length ? [calling(state, batch), []] : batchEnded(state, batch);
}

function prepared(state: State, batch: Batch, id: string, preparation: Preparation): Step {
  const { current } = batch;
  if (current?.call.id !== id || current.stage !== 'preparing') return [state, []];
  if (preparation.verdict === 'fail') return reject(state, batch, current.call, 'unfit');
  const { readOnly } = preparation;
  if (preparation.verdict === 'run')
    return advance(state, { ...batch, total: batch.total - 1, current: { ...current, stage: 'permitted', readOnly } });
  const position = { index: batch.total - batch.waiting.length, total: batch.total };
  const asked = state.asked + 1;
  const open: OpenQuestion = { id: `gate-${asked}`, question: { ...preparation.question, position }, gates: true };
  const asking = { ...state, asked, questions: [...state.questions, open] };
  return [calling(asking, { ...batch, current: { ...current, stage: 'asking', readOnly } }), []];
}

function reject(
  state: State,
  batch: Batch,
  call: ToolCall,
  why: Extract<Effect, { type: 'answer' }>['why'],
  held: Effect[] = [],
): Step {
  const next = {
    ...batch,
    current: undefined,
    outcomes: [...batch.outcomes, { key: `${call.name} ${call.arguments}` }],
  };
  return after([{ type: 'answer', call, why }, ...held], advance(state, next));
}

function answered(before: State, { id, question, gates, operationId }: OpenQuestion, answer: Answer): Step {
  const mode = question.kind === 'plan' && answer.choice === 'approve' ? answer.mode : before.mode;
  const state = { ...before, mode, questions: before.questions.slice(1) };
  const scope = answer.choice === 'yes' && answer.remember;
  const saved: Effect[] =
    scope && question.kind === 'permission' ? [{ type: 'remember', rules: question.rules, scope }] : [];
  const resolved: Effect[] = [...saved, { type: 'resolve', id, answer }];
  if (operationId || state.phase.name !== 'calling') return [state, resolved];
  const [batch, held] = answer.choice === 'no' && answer.feedback ? hold(state.phase.batch) : [state.phase.batch, []];
  if (!gates || !batch.current) return after([...resolved, ...held], advance(state, batch));
  if (answer.choice === 'yes')
    return after(saved, advance(state, { ...batch, current: { ...batch.current, stage: 'permitted' } }));
  return reject(state, batch, batch.current.call, answer.choice === 'no' ? answer : { choice: 'no' }, held);
}

/** Takes out the calls that have not begun: they were written before the model heard the reason for a no. */
function hold(batch: Batch): [Batch, Effect[]] {
  const { current, waiting } = batch;
  const unstarted = current?.stage === 'preparing' || current?.stage === 'permitted';
  const calls = unstarted ? [current.call, ...waiting] : waiting;
  return [
    { ...batch, waiting: [], current: unstarted ? undefined : current },
    calls.map((call) => ({ type: 'answer', call, why: 'held' })),
  ];
}

function executed(state: State, batch: Batch, id: string, outcome: CallOutcome): Step {
  const change = batch.current?.stage === 'changing' && batch.current.call.id === id ? batch.current.call : undefined;
  const call = change ?? batch.reading.find((read) => read.id === id);
  if (!call) return [state, []];
  return advance(state, {
    ...batch,
    current: change ? undefined : batch.current,
    reading: without(batch.reading, id),
    outcomes: [...batch.outcomes, outcome],
  });
}

function batchEnded(before: State, batch: Batch): Step {
  const { repeats, verdict } = countRepeats(before.steering.length ? new Map() : before.repeats, batch.outcomes);
  const state = { ...before, repeats };
  if (verdict === 'stop')
    return end(
      state,
      'limit',
      'Stopped: the same call keeps giving the same result. The work so far is saved; say what to try instead.',
    );
  if (state.flaws > MAX_RECOVERIES) return end(state, ...GIVING_UP.cut);
  return after(verdict ? [advise({ kind: 'repeated-call' })] : [], request(state, 'batch'));
}

/** Dismisses the turn's questions, and hands undelivered steering back rather than losing it. */
function release(before: State, handBack: boolean): Step {
  const [state, effects] = dismiss(before, ({ operationId }) => !operationId);
  if (!handBack || !state.steering.length) return [state, effects];
  const returned: Effect = { type: 'emit', event: { type: 'returned', texts: state.steering.map(textOf) } };
  return [{ ...state, steering: [] }, [...effects, returned]];
}

function stop(before: State, limit?: string): Step {
  const batch = before.phase.name === 'calling' ? before.phase.batch : undefined;
  const open = batch ? [...batch.reading, ...(batch.current ? [batch.current.call] : []), ...batch.waiting] : [];
  const [state, effects] = release(before, true);
  return [{ ...state, phase: { name: 'stopping', open, limit } }, [{ type: 'abort' }, ...effects]];
}

/** What was typed while a turn was stopping is for the next turn, and is not handed back. */
function end(before: State, reason: DoneReason, error?: string, handBack: boolean = reason !== 'finished'): Step {
  const [state, effects] = release(before, handBack);
  return [{ ...state, phase: { name: 'ending', reason, error } }, [...effects, { type: 'end', reason, error }]];
}
