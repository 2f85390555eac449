import { setMaxListeners } from 'node:events';
import { CairnError, messageOf } from '../protocol/errors.ts';
import type { AgentEvent, DoneReason, Refusal } from '../protocol/events.ts';
import type { Verdict } from '../protocol/extension.ts';
import {
  attachmentNames,
  callsOf,
  type Note,
  type ToolCall,
  type ToolMessage,
  textOf,
  type UserMessage,
  usageEvent,
} from '../protocol/messages.ts';
import { ModelError } from '../protocol/model.ts';
import type { Mode } from '../protocol/modes.ts';
import type { Answer, Question } from '../protocol/questions.ts';
import type { Turn } from '../protocol/turn.ts';
import { wordingOf } from './advice.ts';
import { Dispatcher } from './calls/dispatcher.ts';
import { outcomeOf } from './calls/outcome.ts';
import { Toolbox } from './calls/toolbox.ts';
import { isOverBudget, noteOverflow } from './compaction/token-budget.ts';
import { modelWithFallback } from './fallback.ts';
import type { History } from './history.ts';
import halted from './notes/halted.md';
import interrupted from './notes/interrupted.md';
import type { AgentParts, Brief } from './parts.ts';
import { epochFor } from './prompt/epoch.ts';
import { modeNote } from './prompt/mode-note.ts';
import type { CallOutcome } from './repeats.ts';
import { interpret, streamReply } from './reply.ts';
import type { Advice, Effect, Preparation, Signal } from './state.ts';
import { turnHandle } from './turn-handle.ts';

/** What a turn needs from the agent that outlives it. */
export interface TurnHost {
  history: History;
  mode(): Mode;
  emit(event: AgentEvent): void;
  ask(question: Question): Promise<Answer>;
  stop(limit: string): void;
}

const HELD =
  'Not run: the user said no to an earlier call of this reply. Heed their reason, and send this again only if it still fits.';

type EffectOf<Type extends Effect['type']> = Extract<Effect, { type: Type }>;

/** Does the work that the machine asks for, for the length of one turn. */
export class TurnRunner {
  readonly refused: Refusal[] = [];
  readonly began = performance.now();
  readonly turn: Turn;
  private readonly parts: AgentParts;
  private readonly history: History;
  private readonly controller = new AbortController();
  private brief?: Brief;
  private tools = new Toolbox({ tools: [] });
  private dispatcher: Dispatcher;
  /** Notes wait for the next request, so that none comes between a call and its result. */
  private notes: Note[] = [];

  constructor(parts: AgentParts, { history, mode, emit, ask, stop }: TurnHost) {
    const announce = (text: string): void => this.turn.record({ type: 'notice', level: 'warning', text });
    this.parts = { ...parts, model: modelWithFallback(parts, announce) };
    this.history = history;
    setMaxListeners(0, this.controller.signal);
    const note = (kind: string, text: string): void => this.note({ role: 'note', kind, text: text.trim() });
    const hear = (event: AgentEvent): void => {
      if (event.type === 'tool_result' && event.refused && event.parentCallId)
        this.refused.push({ id: event.id, name: event.name, subject: event.subject ?? '', reason: event.text });
      emit(event);
    };
    this.turn = turnHandle(parts, history, { signal: this.controller.signal, mode, emit: hear, ask, note, stop });
    this.dispatcher = new Dispatcher(parts, this.turn, this.tools);
  }

  abort(): void {
    this.controller.abort();
  }

  advise(advice: Advice): void {
    const { note, notice } = wordingOf(advice);
    this.turn.note(advice.kind, note);
    this.turn.record(notice);
  }

  /** Each cause for compaction is reported once for a request, so compaction cannot loop. */
  async request({ prompts, after }: EffectOf<'request'>): Promise<Signal> {
    const { parts, history, turn } = this;
    if (after === 'start') await parts.ready?.();
    for (const prompt of prompts) await this.accept(prompt);
    if (after === 'start') await this.start();
    if (after === 'batch') for (const extension of parts.extensions) await extension.afterBatch?.(turn);
    for (const extension of parts.extensions) await extension.beforeRequest?.(turn);
    this.storeNotes();
    const note = modeNote(history.items, turn.mode(), parts.mode);
    if (note) history.append(note);
    turn.signal.throwIfAborted();
    if (after !== 'limit' && after !== 'overflow' && (await isOverBudget(parts, history)))
      return { type: 'over_budget', cause: 'limit' };
    try {
      return await this.reply();
    } catch (error) {
      if (after === 'overflow' || !(error instanceof ModelError && error.failure === 'overflow')) throw error;
      await noteOverflow(parts, history);
      // It tells front ends to discard what a reply that ran into the window had streamed.
      if (error.midReply) turn.emit({ type: 'retry', attempt: 1, of: 1, delayMs: 0, reason: error.what });
      return { type: 'over_budget', cause: 'overflow' };
    }
  }

  async compact({ cause }: EffectOf<'compact'>): Promise<void> {
    const { compact, describeCompaction } = await import('./compaction/compact.ts');
    const outcome = await compact(this.parts, this.history, this.turn, { cause, brief: this.brief });
    if (outcome.after < outcome.before) this.turn.record({ type: 'notice', text: describeCompaction(outcome) });
  }

  private async reply(): Promise<Signal> {
    const { parts, history, turn } = this;
    const { system = '', tools = [] } = history.epoch ?? {};
    const request = { system, tools, history: history.items, cacheKey: parts.session.id, ...parts.sampling() };
    const written = await streamReply(parts.model(), request, turn.signal, turn.emit);
    const { message, flaw, fromText } = await interpret(written, tools.length ? this.tools.understands : undefined);
    const reply = history.withFreshIds(message);
    if (reply.content.length) history.append(reply);
    if (reply.stop !== 'interrupted') turn.emit(usageEvent(reply));
    if (fromText) turn.record({ type: 'notice', text: 'The model wrote its call as text, and it is taken as a call.' });
    const calls = callsOf(reply);
    for (const call of calls) turn.emit(this.dispatcher.announcement(call));
    return { type: 'replied', calls, flaw };
  }

  prepare(call: ToolCall): Promise<Preparation> {
    return this.dispatcher.prepare(call);
  }

  async execute(call: ToolCall): Promise<CallOutcome> {
    const result = await this.dispatcher.execute(call);
    this.report(result);
    return outcomeOf(call, result);
  }

  answer({ call, why }: EffectOf<'answer'>): void {
    if (why === 'unfit') this.report(this.dispatcher.unrun(call));
    else if (why === 'stopped')
      this.report(this.dispatcher.unrun(call, new CairnError('Not run: the turn was interrupted.')));
    else if (why === 'held') this.report({ ...this.dispatcher.unrun(call, new CairnError(HELD)), held: true });
    else this.report(this.dispatcher.declined(call, why));
  }

  async check(): Promise<Verdict> {
    for (const extension of this.parts.extensions) {
      const verdict = (await extension.beforeFinish?.(this.turn)) ?? 'finish';
      if (verdict !== 'finish') return verdict;
    }
    return 'finish';
  }

  /** Never rejects. */
  async end(reason: DoneReason, error?: string): Promise<void> {
    const warn = (fault: unknown): void => this.turn.emit({ type: 'notice', level: 'warning', text: messageOf(fault) });
    for (const extension of this.parts.extensions) {
      try {
        await extension.afterTurn?.(reason, this.turn);
      } catch (fault) {
        warn(fault);
      }
    }
    try {
      if (reason === 'interrupted') this.turn.note('interrupted', interrupted);
      else if (this.turn.signal.aborted) this.turn.note('halted', halted);
      this.storeNotes();
      // `done` carries the error to those who are listening now.
      const level = reason === 'failed' ? 'error' : 'warning';
      if (error) this.history.append({ role: 'event', event: { type: 'notice', level, text: error } });
    } catch (fault) {
      warn(fault);
    }
  }

  private async accept(message: UserMessage): Promise<void> {
    const [text, { pastes }] = [textOf(message), message];
    for (const extension of this.parts.extensions) if (extension.onPrompt) await extension.onPrompt(text, this.turn);
    this.history.append(message);
    this.turn.emit({ type: 'user', text, attachments: attachmentNames(message), ...(pastes && { pastes }) });
  }

  private async start(): Promise<void> {
    const { parts, history, turn } = this;
    for (const extension of parts.extensions) await extension.beforeTurn?.(turn);
    const brief = await parts.brief();
    this.brief = brief;
    const epoch = await epochFor(brief, history.epoch);
    if (epoch !== history.epoch) history.append(epoch);
    this.tools = new Toolbox(brief);
    this.dispatcher = new Dispatcher(parts, turn, this.tools);
  }

  /** Holds a note for the next request. */
  note(note: Note): void {
    this.notes.push(note);
  }

  private storeNotes(): void {
    for (const note of this.notes.splice(0)) this.history.append(note);
  }

  private report(whole: ToolMessage): void {
    const result = this.history.append(whole);
    const { role: _role, images: _images, pinned: _pinned, steps: _steps, callId: id, ...shown } = result;
    if (result.refused)
      this.refused.push({ id, name: result.name, subject: result.subject ?? '', reason: result.text });
    this.turn.emit({ type: 'tool_result', id, ...shown });
  }
}
