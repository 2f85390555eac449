import fc from 'fast-check';
import { expect, test } from 'vitest';
import { step } from '../../src/agent/machine.ts';
import { initialState } from '../../src/agent/state.ts';
import { userMessage } from '../../src/protocol/messages.ts';

const QUESTION = { kind: 'permission', title: '', reason: '', tool: '', subject: '', callId: '', rules: ['x'] };
const KINDS = ['read', 'change', 'asked-read', 'asked-change', 'unfit'];

/** Stands in for the runner: it keeps the work in flight, finishes any of it next, and checks each effect. */
class World {
  state = initialState('manual', 6);
  jobs = [];
  calls = new Map();
  asks = new Map();
  running = new Set();
  operations = new Map();
  aborted = false;
  turns = { begun: 0, done: 0 };
  prompts = { sent: 0, handled: 0 };

  signal(signal) {
    const open = this.state.questions[0];
    if (signal.type === 'answer' && open?.id === signal.id && open.gates && signal.answer.choice === 'yes')
      this.calls.get(open.question.callId).permitted = true;
    if (signal.type === 'prompt') this.prompts.sent++;
    if (signal.type === 'retract') this.prompts.handled += this.state.steering.length;
    const [state, effects] = step(this.state, signal);
    this.state = state;
    for (const effect of effects) this.perform(effect);
  }

  perform(effect) {
    const call = this.calls.get(effect.call?.id);
    if (effect.type === 'request') this.request(effect);
    if (effect.type === 'prepare') this.prepare(call);
    if (effect.type === 'execute') this.execute(call);
    if (effect.type === 'answer') {
      expect(this.running.has(call)).toBe(false);
      call.results++;
    }
    if (effect.type === 'resolve') this.asks.set(effect.id, this.asks.get(effect.id) + 1);
    if (effect.event?.type === 'returned') this.prompts.handled += effect.event.texts.length;
    if (effect.type === 'start_operation') this.operate(this.operations.get(effect.id));
    if (effect.type === 'request')
      expect([...this.operations.values()].filter(({ running, activity }) => running && activity)).toEqual([]);
    if (effect.type === 'check')
      this.jobs.push((n) => ({ type: 'checked', verdict: ['finish', 'continue', 'failed'][n % 3] }));
    if (effect.type === 'compact')
      this.jobs.push((n) => (n % 4 ? { type: 'compacted' } : { type: 'failed', error: 'down' }));
    if (effect.type === 'abort') this.aborted = true;
    if (effect.type === 'end') this.jobs.push(() => ({ type: 'ended' }));
    if (effect.type === 'done') this.turns.done++;
    if (effect.type === 'done' || effect.type === 'request')
      expect([...this.calls.values()].filter(({ results }) => results !== 1)).toEqual([]);
  }

  request({ after, prompts }) {
    if (after === 'start') this.turns.begun++;
    this.prompts.handled += prompts.length;
    this.jobs.push((n) => {
      if (n % 11 === 0) return { type: 'failed', error: 'down' };
      if (n % 13 === 0) return { type: 'over_budget', cause: 'limit' };
      const calls = Array.from({ length: n % 5 }, (_, index) => {
        const id = `c${this.calls.size}`;
        const kind = KINDS[(n >> (index + 2)) % KINDS.length];
        this.calls.set(id, { id, kind, readOnly: kind.endsWith('read'), results: 0, permitted: false });
        return { type: 'call', id, name: kind, arguments: '{}' };
      });
      return {
        type: 'replied',
        calls,
        flaw: [undefined, undefined, 'cut', 'empty', 'doubtful', 'refused'][(n >> 3) % 7],
      };
    });
  }

  operate(operation) {
    if (operation.activity) expect(this.turns.begun, 'it needs the session to itself').toBe(this.turns.done);
    operation.running = true;
    this.jobs.push(() => {
      operation.running = false;
      return { type: 'operation_ended', id: operation.id };
    });
  }

  prepare(call) {
    expect(
      [...this.running].every(({ readOnly }) => readOnly),
      'no preview is made while a change runs',
    ).toBe(true);
    this.jobs.push(() => {
      const { id, kind, readOnly } = call;
      const verdict = kind === 'unfit' ? 'fail' : kind.startsWith('asked') ? 'ask' : 'run';
      call.permitted = verdict === 'run';
      return { type: 'prepared', id, preparation: { verdict, readOnly, question: { ...QUESTION, callId: id } } };
    });
  }

  execute(call) {
    expect([call.permitted, this.aborted], 'only what was permitted runs, and not after a stop').toEqual([true, false]);
    expect(call.readOnly ? [...this.running].filter((other) => !other.readOnly) : [...this.running]).toEqual([]);
    this.running.add(call);
    this.jobs.push((n) => {
      this.running.delete(call);
      call.results++;
      return { type: 'executed', id: call.id, outcome: { key: String(n % 3) } };
    });
  }

  work(n) {
    if (this.jobs.length) return this.signal(this.jobs.splice(n % this.jobs.length, 1)[0](n));
    if (!this.aborted) return;
    this.aborted = false;
    this.signal({ type: 'settled' });
  }

  act([action, n]) {
    const answer = n % 3 ? { choice: 'yes' } : { choice: 'no', feedback: n % 2 ? 'Stop' : undefined };
    const someOperation = this.state.operations[n % 3]?.id;
    if (action === 'work') this.work(n);
    else if (action === 'prompt') this.signal({ type: 'prompt', message: userMessage('go') });
    else if (action === 'answer') this.signal({ type: 'answer', id: this.state.questions[0]?.id ?? 'none', answer });
    else if (action === 'stale') this.signal({ type: 'answer', id: `gate-${n % 8}`, answer });
    else if (action === 'mode') this.signal({ type: 'set_mode', mode: n % 2 ? 'plan' : 'auto' });
    else if (action === 'halt') this.signal({ type: 'halt', limit: 'Out of time.' });
    else if (action === 'cancel') this.signal({ type: 'cancel', id: someOperation ?? 'none' });
    else if (action === 'operation') {
      const operation = { id: `op-${this.operations.size}`, name: '/x', activity: n % 2 ? 'checking' : undefined };
      this.operations.set(operation.id, { ...operation });
      this.signal({ type: 'operation', operation });
    } else if (action !== 'ask') this.signal({ type: action });
    else {
      const id = `ask-${this.asks.size}`;
      this.asks.set(id, 0);
      this.signal({
        type: 'ask',
        id,
        operationId: someOperation,
        question: { kind: 'question', question: '', options: [] },
      });
    }
  }
}

test('under any order of inputs, nothing unpermitted runs and every call, question and prompt is dealt with once', () => {
  const action = fc.oneof(
    { weight: 12, arbitrary: fc.constant('work') },
    { weight: 4, arbitrary: fc.constant('answer') },
    { weight: 2, arbitrary: fc.constantFrom('operation', 'operation', 'cancel') },
    {
      weight: 5,
      arbitrary: fc.constantFrom(
        'prompt',
        'prompt',
        'stale',
        'mode',
        'ask',
        'interrupt',
        'retract',
        'continue',
        'halt',
      ),
    },
  );
  let executed = 0;
  fc.assert(
    fc.property(fc.array(fc.tuple(action, fc.nat(9999)), { minLength: 20, maxLength: 120, size: 'max' }), (actions) => {
      const world = new World();
      for (const next of actions) world.act(next);
      const busy = () => world.state.phase.name !== 'idle' || world.state.operations.length > 0;
      for (let n = 1; busy() && n < 2000; n++) world.act([n % 2 ? 'work' : 'answer', n * 7]);
      expect([busy(), world.state.questions]).toEqual([false, []]);
      expect(world.turns.done).toBe(world.turns.begun);
      expect(world.prompts.handled).toBe(world.prompts.sent);
      expect([...world.asks.values()].filter((answers) => answers !== 1)).toEqual([]);
      executed += [...world.calls.values()].filter(({ permitted }) => permitted).length;
    }),
    { seed: 20, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) },
  );
  expect(executed).toBeGreaterThan(1000);
});

test('a call that runs unasked is not counted among the questions', () => {
  const calls = ['a', 'b'].map((id) => ({ type: 'call', id, name: id, arguments: '{}' }));
  const signals = [
    { type: 'prompt', message: userMessage('go') },
    { type: 'replied', calls },
    { type: 'prepared', id: 'a', preparation: { verdict: 'run', readOnly: true } },
    { type: 'prepared', id: 'b', preparation: { verdict: 'ask', readOnly: false, question: QUESTION } },
  ];
  const state = signals.reduce((before, signal) => step(before, signal)[0], initialState('manual', 9));
  expect(state.questions[0].question.position).toEqual({ index: 1, total: 1 });
});

test('at most 16 reads run at once, and the next starts when one ends', () => {
  const calls = Array.from({ length: 17 }, (_, n) => ({ type: 'call', id: `c${n}`, name: 'read', arguments: '{}' }));
  const signals = [
    { type: 'prompt', message: userMessage('go') },
    { type: 'replied', calls },
    ...calls.map(({ id }) => ({ type: 'prepared', id, preparation: { verdict: 'run', readOnly: true } })),
  ];
  const state = signals.reduce((before, signal) => step(before, signal)[0], initialState('manual', 9));
  expect(state.phase.batch.reading).toHaveLength(16);
  expect(step(state, { type: 'executed', id: 'c0', outcome: { key: '' } })[1]).toEqual([
    { type: 'execute', call: calls[16] },
  ]);
});

test('an answer to a question that has closed decides nothing', () => {
  const call = (id) => ({ type: 'call', id, name: 'bash', arguments: '{}' });
  const asking = (id) => ({
    type: 'prepared',
    id,
    preparation: { verdict: 'ask', readOnly: false, question: QUESTION },
  });
  const signals = [
    { type: 'prompt', message: userMessage('go') },
    { type: 'replied', calls: [call('a'), call('b')] },
    asking('a'),
    { type: 'answer', id: 'gate-1', answer: { choice: 'no' } },
    asking('b'),
  ];
  const state = signals.reduce((before, signal) => step(before, signal)[0], initialState('manual', 9));
  expect(state.questions[0].question.position).toEqual({ index: 2, total: 2 });
  expect(step(state, { type: 'answer', id: 'gate-1', answer: { choice: 'yes' } })).toEqual([state, []]);
});
