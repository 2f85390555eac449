import type { Operation } from '../protocol/events.ts';
import type { Effect, OpenQuestion, State, Step } from './state.ts';

/** The operation that no turn may run beside, if one is running. */
export function exclusiveOperation({ operations }: State): Operation | undefined {
  return operations.find(({ activity }) => activity);
}

export function isRunning({ operations }: State, id: string): boolean {
  return operations.some((operation) => operation.id === id);
}

/** Takes questions off the queue, with a no for whatever waits on them. */
export function dismiss(state: State, which: (question: OpenQuestion) => boolean): Step {
  const effects = state.questions
    .filter((question) => which(question) && !question.gates)
    .map(({ id }): Effect => ({ type: 'resolve', id, answer: { choice: 'no' } }));
  return [{ ...state, questions: state.questions.filter((question) => !which(question)) }, effects];
}

export function startOperation(state: State, operation: Operation): Step {
  const { id, activity } = operation;
  if (activity && (state.phase.name !== 'idle' || exclusiveOperation(state)))
    return [state, [{ type: 'refuse_operation', id }]];
  return [{ ...state, operations: [...state.operations, operation] }, [{ type: 'start_operation', id }]];
}

/** They count as running until each reports its end. */
export function abortOperations(before: State, ids: string[]): Step {
  const running = ids.filter((id) => isRunning(before, id));
  const [state, dismissed] = dismiss(before, ({ operationId = '' }) => running.includes(operationId));
  return [state, [...running.map((id): Effect => ({ type: 'abort_operation', id })), ...dismissed]];
}

export function endOperation(state: State, id: string): Step {
  const operations = state.operations.filter((operation) => operation.id !== id);
  return dismiss({ ...state, operations }, ({ operationId }) => operationId === id);
}
