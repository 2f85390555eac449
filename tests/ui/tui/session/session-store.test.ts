import { expect, test } from 'vitest';
import type { AgentEvent, Question, SessionStatus } from '../../../../src/index.ts';
import { createSessionStore, reduce, type SessionState } from '../../../../ui/tui/session/session-store.ts';

const totals = { input: 0, output: 0, cached: 0, context: 0 };
const status: SessionStatus = {
  title: '',
  begun: false,
  mode: 'manual',
  folder: '/shop',
  totals,
  badges: [],
  todos: [],
};
const question: Question = { kind: 'confirm', title: 'Sure?' };
const BEGIN: AgentEvent = { type: 'session', id: 's' };
const DONE: AgentEvent = { type: 'done', reason: 'finished', refused: [], ms: 1 };

/** Each event comes a second after the one before. */
function after(...events: AgentEvent[]): SessionState {
  return events.reduce(
    (state, event, at) => reduce(state, event, at * 1000),
    createSessionStore('id', status).getState(),
  );
}

test('a turn is timed from its start, says what it is doing, and ends with done', () => {
  expect(after(BEGIN, { type: 'text', delta: 'a' }).turn).toEqual({ label: 'Writing', since: 0 });
  const retry: AgentEvent = { type: 'retry', attempt: 1, of: 3, delayMs: 500, reason: 'Busy' };
  expect(after(BEGIN, retry).turn?.retry).toEqual({ at: 1500, attempt: 1, of: 3, reason: 'Busy' });
  expect(after(BEGIN, DONE).turn).toBeUndefined();
});

test('further text changes nothing, so that it renders nothing', () => {
  const writing = after(BEGIN, { type: 'text', delta: 'a' });
  expect(reduce(writing, { type: 'text', delta: 'b' }, 5000)).toBe(writing);
});

test('a command that keeps the session busy is no turn, and keeps its clock when another starts', () => {
  const compact = { id: '1', name: '/compact', activity: 'compacting' } as const;
  const state = after(
    { type: 'operations', running: [compact] },
    { type: 'state', state: 'compacting' },
    { type: 'operations', running: [compact, { id: '2', name: '!' }] },
    { type: 'queue', texts: ['next'] },
  );
  expect(state.turn).toBeUndefined();
  expect(state.queue).toEqual(['next']);
  expect(state.operations).toMatchObject([
    { label: 'Running /compact', since: 0 },
    { label: 'Running', since: 2000 },
  ]);
});

test('a question stays until its own answer', () => {
  const asked: AgentEvent = { type: 'approval', id: 'a', question, operationId: '1' };
  expect(after(asked, { type: 'answered', id: 'b' }).question).toEqual({ id: 'a', question, operationId: '1' });
  expect(after(asked, { type: 'answered', id: 'a' }).question).toBeUndefined();
});

test('a sub-agent can ask, but cannot end the turn or change the queue', () => {
  const events: AgentEvent[] = [{ type: 'approval', id: 'a', question }, { type: 'queue', texts: ['x'] }, DONE];
  const state = after(BEGIN, ...events.map((event) => ({ ...event, parentCallId: 'call' })));
  expect(state).toMatchObject({ question: { id: 'a' }, queue: [], turn: { since: 0 } });
});

test('the status and tasks are the latest sent, and a change of mode shows at once', () => {
  const next: SessionStatus = { ...status, todos: [{ text: 'Count', status: 'pending' }] };
  expect(after({ type: 'status', status: next }, { type: 'mode', mode: 'plan' }).status).toEqual({
    ...next,
    mode: 'plan',
  });
});
