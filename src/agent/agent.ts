import { CairnError, messageOf } from '../protocol/errors.ts';
import type { Activity, AgentEvent, Operation } from '../protocol/events.ts';
import { type Note, textOf } from '../protocol/messages.ts';
import type { Mode } from '../protocol/modes.ts';
import type { Answer, Question } from '../protocol/questions.ts';
import type { Turn } from '../protocol/turn.ts';
import { EventStream, type Listener } from './event-stream.ts';
import { History } from './history.ts';
import { activityOf, step } from './machine.ts';
import type { AgentParts } from './parts.ts';
import { type AgentInput, type Effect, initialState, type OpenQuestion, type Signal, type State } from './state.ts';
import { turnHandle } from './turn-handle.ts';
import { TurnRunner } from './turn-runner.ts';

export interface OperationOptions extends Omit<Operation, 'id'> {
  /** Cancels it. */
  signal?: AbortSignal;
  /** Answers its questions, which then are not emitted. */
  answer?(question: Question): Answer | Promise<Answer>;
}

/** What the machine's word on an operation sets off. */
interface PendingOperation extends Pick<OperationOptions, 'answer'> {
  start(): void;
  refuse(): void;
  abort(): void;
}

type TurnEffect = Exclude<Effect, { type: 'emit' | 'remember' | 'resolve' | `${string}_operation` }>;

/** Feeds the machine one signal at a time, has its effects performed, and reports what changed as events. */
export class Agent {
  readonly history: History;
  readonly parts: AgentParts;
  private state: State;
  private runner?: TurnRunner;
  private readonly inbox: Signal[] = [];
  private readonly events: EventStream;
  private readonly inFlight = new Set<Promise<void>>();
  private readonly waiting = new Map<string, (answer: Answer) => void>();
  private readonly pending = new Map<string, PendingOperation>();
  /** The question that front ends have been told of. */
  private shown?: string;
  private ids = 0;

  constructor(parts: AgentParts) {
    this.parts = parts;
    this.history = new History(parts.session, parts.secrets);
    this.events = new EventStream(parts.secrets);
    this.state = initialState(parts.mode, parts.maxSteps);
  }

  get mode(): Mode {
    return this.state.mode;
  }

  get activity(): Activity {
    return activityOf(this.state);
  }

  get turnRunning(): boolean {
    return this.state.phase.name !== 'idle';
  }

  get operations(): readonly Operation[] {
    return this.state.operations;
  }

  send(input: AgentInput): void {
    this.dispatch(input);
  }

  subscribe(listener: Listener): () => void {
    return this.events.subscribe(listener);
  }

  emit(event: AgentEvent): void {
    this.events.emit(event);
  }

  /** Tells the model something: now if it is idle, otherwise before its next request. */
  note(kind: string, text: string, shell?: Note['shell']): void {
    const note: Note = { role: 'note', kind, text: text.trim(), shell };
    if (this.runner) this.runner.note(note);
    else this.history.append(note);
  }

  /**
   * Has the machine run `work` as an operation. Rejects when it needs the session to itself and cannot have that,
   * and with an `AbortError` when it fails after being cancelled.
   */
  operate<Result>(options: OperationOptions, work: (turn: Turn, id: string) => Promise<Result>): Promise<Result> {
    const { name, activity, signal, answer } = options;
    const id = `operation-${++this.ids}`;
    const controller = new AbortController();
    const cancel = (): void => this.send({ type: 'cancel', id });
    const asAbort = (error: unknown): never => {
      throw controller.signal.aborted ? controller.signal.reason : error;
    };
    const turn = turnHandle(this.parts, this.history, {
      signal: controller.signal,
      mode: () => this.mode,
      emit: (event) => this.emit(event),
      note: (kind, text) => this.note(kind, text),
      ask: (question) => this.ask(question, id),
      stop: cancel,
    });
    return new Promise<Result>((resolve, reject) => {
      this.pending.set(id, {
        answer,
        // The work begins once the machine has finished this step, so that its start is heard first.
        start: () =>
          resolve(
            Promise.resolve()
              .then(() => work(turn, id))
              .catch(asAbort),
          ),
        refuse: () =>
          reject(new CairnError(`${name} must wait for the turn to end. Stop it first, or try again afterwards.`)),
        abort: () => controller.abort(),
      });
      this.send({ type: 'operation', operation: { id, name, activity } });
      if (signal?.aborted) cancel();
      signal?.addEventListener('abort', cancel);
    }).finally(() => {
      signal?.removeEventListener('abort', cancel);
      this.pending.delete(id);
      this.dispatch({ type: 'operation_ended', id });
    });
  }

  /** A listener may send an input, so signals queue rather than nest. */
  private dispatch(signal: Signal): void {
    if (this.inbox.push(signal) > 1) return;
    try {
      for (const next of this.inbox) {
        const before = this.state;
        const [state, effects] = step(before, next);
        this.state = state;
        for (const effect of effects) this.perform(effect);
        this.publish(before, state);
      }
    } finally {
      this.inbox.length = 0;
    }
  }

  private publish(before: State, after: State): void {
    const [was, open] = [before.questions[0], after.questions[0]];
    if (was && was !== open && was.id === this.shown) this.emit({ type: 'answered', id: was.id });
    if (before.mode !== after.mode) this.emit({ type: 'mode', mode: after.mode });
    if (before.steering.length !== after.steering.length)
      this.emit({ type: 'queue', texts: after.steering.map(textOf) });
    if (before.operations.length !== after.operations.length)
      this.emit({ type: 'operations', running: after.operations });
    if (activityOf(before) !== activityOf(after)) this.emit({ type: 'state', state: activityOf(after) });
    if (open && open !== was) this.put(open);
  }

  /** Puts the first question of the queue to whoever answers it. */
  private put({ id, question, operationId }: OpenQuestion): void {
    const reply = (answer: Answer): void => this.send({ type: 'answer', id, answer });
    const answerer = this.pending.get(operationId ?? '')?.answer;
    if (answerer) void (async () => answerer(question))().then(reply, () => reply({ choice: 'no' }));
    else if (!this.parts.attended()) reply({ choice: 'no', unattended: true });
    else {
      this.shown = id;
      this.emit({ type: 'approval', id, question, operationId });
    }
  }

  private ask(question: Question, operationId?: string): Promise<Answer> {
    const id = `ask-${++this.ids}`;
    return new Promise((resolve) => {
      this.waiting.set(id, resolve);
      this.dispatch({ type: 'ask', id, question, operationId });
    });
  }

  private track(work: Promise<Signal>): void {
    const tracked = work
      .catch((error: unknown): Signal => ({ type: 'failed', error: messageOf(error) }))
      .then((signal) => {
        this.inFlight.delete(tracked);
        this.dispatch(signal);
      });
    this.inFlight.add(tracked);
  }

  private beginTurn(): TurnRunner {
    this.emit({ type: 'session', id: this.parts.session.id });
    return new TurnRunner(this.parts, {
      history: this.history,
      mode: () => this.mode,
      emit: (event) => this.emit(event),
      ask: (question) => this.ask(question),
      stop: (limit) => this.dispatch({ type: 'halt', limit }),
    });
  }

  private perform(effect: Effect): void {
    switch (effect.type) {
      case 'emit':
        this.emit(effect.event);
        break;
      case 'remember':
        this.parts.remember(effect.rules, effect.scope);
        break;
      case 'resolve':
        this.waiting.get(effect.id)?.(effect.answer);
        this.waiting.delete(effect.id);
        break;
      case 'start_operation':
        this.pending.get(effect.id)?.start();
        break;
      case 'refuse_operation':
        this.pending.get(effect.id)?.refuse();
        break;
      case 'abort_operation':
        this.pending.get(effect.id)?.abort();
        break;
      default:
        this.runner ??= this.beginTurn();
        this.performInTurn(effect, this.runner);
    }
  }

  private performInTurn(effect: TurnEffect, runner: TurnRunner): void {
    switch (effect.type) {
      case 'request':
        this.track(runner.request(effect));
        break;
      case 'compact':
        this.track(runner.compact(effect).then(() => ({ type: 'compacted' })));
        break;
      case 'prepare':
        this.track(
          runner.prepare(effect.call).then((preparation) => ({ type: 'prepared', id: effect.call.id, preparation })),
        );
        break;
      case 'execute':
        this.track(runner.execute(effect.call).then((outcome) => ({ type: 'executed', id: effect.call.id, outcome })));
        break;
      case 'answer':
        runner.answer(effect);
        break;
      case 'advise':
        runner.advise(effect.advice);
        break;
      case 'check':
        this.track(runner.check().then((verdict) => ({ type: 'checked', verdict })));
        break;
      case 'abort':
        runner.abort();
        this.track(Promise.all(this.inFlight).then(() => ({ type: 'settled' })));
        break;
      case 'end':
        this.track(runner.end(effect.reason, effect.error).then(() => ({ type: 'ended' })));
        break;
      case 'done': {
        this.runner = undefined;
        const ms = Math.round(performance.now() - runner.began);
        this.emit({ type: 'done', reason: effect.reason, error: effect.error, refused: runner.refused, ms });
        break;
      }
      default:
        effect satisfies never;
    }
  }
}
