import type { Activity, DoneReason } from '../protocol/events.ts';
import { type ToolCall, textOf } from '../protocol/messages.ts';
import type { Answer } from '../protocol/questions.ts';
import { abortOperations, dismiss, endOperation, exclusiveOperation, isRunning, startOperation } from './operations.ts';
import type { Batch, Effect, OpenQuestion, Preparation, Signal, State, Step } from './state.ts';

/** A call that fails in this many replies, with nothing changed between, earns a nudge; then a stop. */
const NUDGE_AT = 3;
const STOP_AT = 5;
/** A read may be a process or a sub-agent. */
const MAX_READS = 16;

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
    case 'ask':
      if (!(signal.operationId ? isRunning(state, signal.operationId) : working(state)))
        return [state, [{ type: 'resolve', id: signal.id, answer: { choice: 'no' } }]];
      return [{ ...state, questions: [...state.questions, { ...signal, gates: false }] }, []];
    case 'answer':
      return state.questions[0]?.id === signal.id ? answered(state, state.questions[0], signal.answer) : [state, []];
    case 'replied':
      if (phase.name === 'stopping')
        return [{ ...state, phase: { ...phase, open: [...phase.open, ...signal.calls] } }, []];
      return phase.name === 'streaming' ? replied(state, signal.calls) : [state, []];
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
      return phase.name === 'calling' ? executed(state, phase.batch, signal.id, signal.ok) : [state, []];
    case 'checked':
      if (phase.name !== 'checking') return [state, []];
      if (signal.verdict === 'failed') return end(state, 'checks', 'The checks still fail.');
      return signal.verdict === 'continue' ? request(state, 'reply') : end(state, 'finished');
    case 'failed':
      return working(state) && phase.name !== 'calling' ? end(state, 'failed', signal.error) : [state, []];
    case 'settled':
      if (phase.name !== 'stopping') return [state, []];
      return [
        { ...state, phase: { name: 'ending', reason: 'interrupted' } },
        [...phase.open.map(skip), { type: 'end', reason: 'interrupted' }],
      ];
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
const signature = (call: ToolCall): string => `${call.name} ${call.arguments}`;
const calling = (state: State, batch: Batch): State => ({ ...state, phase: { name: 'calling', batch } });

/** Starts a turn, if one is wanted and nothing is in its way. */
function beginIfFree(state: State): Step {
  const wanted = state.continuing || state.steering.length > 0;
  if (!wanted || state.phase.name !== 'idle' || exclusiveOperation(state)) return [state, []];
  return request({ ...state, steps: 0, failures: {}, continuing: false }, 'start');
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
  return [
    { ...state, phase: { name: 'streaming' }, steps: state.steps + 1, steering: [] },
    [{ type: 'request', prompts: state.steering, after: from }],
  ];
}

function replied(state: State, calls: ToolCall[]): Step {
  if (calls.length)
    return advance(state, { total: calls.length, waiting: calls, reading: [], failed: [], progressed: false });
  if (state.steering.length) return request(state, 'reply');
  return [{ ...state, phase: { name: 'checking' } }, [{ type: 'check' }]];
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
  const next = { ...batch, current: undefined, failed: [...batch.failed, signature(call)] };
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

function executed(state: State, batch: Batch, id: string, ok: boolean): Step {
  const change = batch.current?.stage === 'changing' && batch.current.call.id === id ? batch.current.call : undefined;
  const call = change ?? batch.reading.find((read) => read.id === id);
  if (!call) return [state, []];
  return advance(state, {
    ...batch,
    current: change ? undefined : batch.current,
    reading: without(batch.reading, id),
    failed: ok ? batch.failed : [...batch.failed, signature(call)],
    progressed: batch.progressed || (ok && change !== undefined),
  });
}

function batchEnded(state: State, batch: Batch): Step {
  const earlier = batch.progressed || state.steering.length ? {} : state.failures;
  const counts = Object.fromEntries(batch.failed.map((key) => [key, (earlier[key] ?? 0) + 1]));
  const worst = Math.max(0, ...Object.values(counts));
  const next = { ...state, failures: { ...earlier, ...counts } };
  if (worst >= STOP_AT)
    return end(
      next,
      'limit',
      `Stopped: the same call failed ${STOP_AT} times. The work so far is saved; say what to try instead.`,
    );
  return after(worst === NUDGE_AT ? [{ type: 'nudge' }] : [], request(next, 'batch'));
}

/** Dismisses the turn's questions, and hands undelivered steering back rather than losing it. */
function release(before: State, handBack: boolean): Step {
  const [state, effects] = dismiss(before, ({ operationId }) => !operationId);
  if (!handBack || !state.steering.length) return [state, effects];
  const returned: Effect = { type: 'emit', event: { type: 'returned', texts: state.steering.map(textOf) } };
  return [{ ...state, steering: [] }, [...effects, returned]];
}

function stop(before: State): Step {
  const batch = before.phase.name === 'calling' ? before.phase.batch : undefined;
  const open = batch ? [...batch.reading, ...(batch.current ? [batch.current.call] : []), ...batch.waiting] : [];
  const [state, effects] = release(before, true);
  return [{ ...state, phase: { name: 'stopping', open } }, [{ type: 'abort' }, ...effects]];
}

function end(before: State, reason: DoneReason, error?: string): Step {
  const [state, effects] = release(before, reason !== 'finished');
  return [{ ...state, phase: { name: 'ending', reason, error } }, [...effects, { type: 'end', reason, error }]];
}
