import { createStore, type StoreApi } from 'zustand/vanilla';
import type { AgentEvent, Operation, Question, RaceEvent, SessionStatus } from '../../../src/index.ts';
import type { Submission } from '../composer/draft.ts';
import { type Progress, progressAfter, progressAtStart } from './progress.ts';

export interface OpenQuestion {
  id: string;
  question: Question;
  /** There when one of the user's commands asks, not the turn. */
  operationId?: string;
  /** The plan that this one revises. */
  earlierPlan?: string;
  /** It came while another session was on screen, so the user does not expect it. */
  unseen?: boolean;
}

export type RunningOperation = Operation & Progress;

/** What the screen knows of one session, apart from its transcript. All of it comes from events. */
export interface SessionState {
  id: string;
  /** With the task list. */
  status: SessionStatus;
  /** There while the agent's turn runs. */
  turn?: Progress;
  /** The user's own slash and shell commands that are still running. */
  operations: RunningOperation[];
  /** Prompts that wait for the next step, or for a command to end. */
  queue: string[];
  /** Messages and commands that wait for the turn to end. */
  later: Submission[];
  /** The session asks one at a time. */
  question?: OpenQuestion;
  /** A race, from its start until the user has applied an attempt or put it away. */
  race?: RaceEvent;
  /** The last plan that was proposed, while plan mode lasts. */
  plan?: string;
}

export type SessionStore = StoreApi<SessionState>;

/** For a session in which nothing is running yet. */
export function createSessionStore(id: string, status: SessionStatus): SessionStore {
  return createStore((): SessionState => ({ id, status, operations: [], queue: [], later: [] }));
}

function started(operation: Operation, now: number): RunningOperation {
  return { ...operation, label: operation.name === '!' ? 'Running' : `Running ${operation.name}`, since: now };
}

/** The state after an event that came at `now`: the same object when nothing changed, so that a delta renders nothing. */
export function reduce(state: SessionState, event: AgentEvent, now: number): SessionState {
  if (event.type === 'approval') {
    const { id, question, operationId } = event;
    if (question.kind === 'plan')
      return { ...state, plan: question.plan, question: { id, question, earlierPlan: state.plan } };
    return { ...state, question: { id, question, operationId } };
  }
  if (event.type === 'answered') return state.question?.id === event.id ? { ...state, question: undefined } : state;
  // Of a sub-agent's events, only its questions are the whole session's business.
  if (event.parentCallId) return state;
  switch (event.type) {
    case 'status':
      return { ...state, status: event.status };
    case 'mode':
      // The `status` that follows would be a frame too late for the key that changed the mode.
      return { ...state, plan: undefined, status: { ...state.status, mode: event.mode } };
    case 'race':
      return { ...state, race: event.applied ? undefined : event };
    case 'queue':
      return { ...state, queue: event.texts };
    case 'operations': {
      const known = ({ id }: Operation): RunningOperation | undefined => state.operations.find((one) => one.id === id);
      return { ...state, operations: event.running.map((operation) => known(operation) ?? started(operation, now)) };
    }
    case 'session':
      return { ...state, turn: progressAtStart(now) };
    case 'done':
      return { ...state, turn: undefined };
    case 'progress': {
      const relabel = (operation: RunningOperation): RunningOperation =>
        operation.activity ? { ...operation, label: event.text } : operation;
      return {
        ...state,
        turn: state.turn && progressAfter(state.turn, event, now),
        operations: state.operations.map(relabel),
      };
    }
    default: {
      const turn = state.turn && progressAfter(state.turn, event, now);
      return turn === state.turn ? state : { ...state, turn };
    }
  }
}
