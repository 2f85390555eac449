import { EventEmitter } from 'node:events';
import { createStore } from 'zustand/vanilla';
import { maskKeys } from '../../../src/config/secrets.ts';
import { messageOf } from '../../../src/protocol/errors.ts';
import type { AgentEvent, NoticeEvent } from '../../../src/protocol/events.ts';
import type { ImagePart } from '../../../src/protocol/messages.ts';
import type { Answer, Question } from '../../../src/protocol/questions.ts';
import type { LiveCairn } from '../../../src/runtime/cairn.ts';
import type { LiveSession } from '../../../src/runtime/session.ts';
import { createDraft, type Submission } from '../composer/draft.ts';
import type { DialogRequest } from '../dialogs/registry.tsx';
import { createKeymap } from '../keymap.ts';
import { Transcript } from '../transcript/transcript.ts';
import { progressAfter } from './progress.ts';
import { readStatus } from './status.ts';
import type { OpenQuestion, Store } from './store.ts';

const HINT_MS = 2000;

/** The events after which the status bar or the task list may be out of date. */
const STATUS_EVENTS: ReadonlySet<AgentEvent['type']> = new Set([
  'user',
  'mode',
  'usage',
  'tool_result',
  'compacted',
  'status',
  'done',
]);

interface ControllerEvents {
  /** The transcript has changed. */
  changed: [];
  /** A turn has ended or is waiting. */
  attention: [message: string];
}

/** Shows one conversation at a time: its events go into the transcript and the store. */
export class Controller extends EventEmitter<ControllerEvents> {
  readonly draft = createDraft();
  /** The store as of the last `present()`. React draws this, so that many events in a frame cost one render. */
  readonly shown: Store;
  transcript: Transcript;
  private unsubscribe: () => void;
  private hintTimer: NodeJS.Timeout | undefined;
  private asked = 0;
  private stale = false;
  /** The images of the messages sent in this turn, by text, should one be handed back. */
  private readonly images = new Map<string, ImagePart[]>();

  constructor(
    readonly cairn: LiveCairn,
    readonly store: Store,
    public session: LiveSession,
  ) {
    super();
    this.transcript = this.openTranscript();
    this.unsubscribe = this.follow();
    this.shown = createStore(store.getState);
  }

  /** Brings `shown` up to date, and says whether that changed it. */
  present(): boolean {
    if (this.stale) this.refresh();
    const [before, now] = [this.shown.getState(), this.store.getState()];
    this.shown.setState(now, true);
    return now !== before;
  }

  async switchTo(next: LiveSession): Promise<void> {
    const previous = this.session;
    this.unsubscribe();
    this.session = next;
    this.transcript = this.openTranscript();
    this.store.setState({ turn: undefined, queue: [], questions: [] });
    this.unsubscribe = this.follow();
    this.emit('changed');
    await previous.close();
  }

  /** Reads again what the status bar and the task list show. */
  refresh(): void {
    const { cairn, session, store } = this;
    this.stale = false;
    const model = session.choice.modelIfAny;
    const status = readStatus(cairn, session);
    const known = store.getState().status;
    const window = known.provider === status.provider && known.model === status.model ? known.window : undefined;
    store.setState({ status: { ...status, window }, todos: session.status.todos });
    // Finding the window can load a large table, which an unused session has no need of.
    if (!status.totals.context) return;
    model?.contextWindow().then((tokens) => {
      if (tokens !== window && model === this.session.choice.modelIfAny)
        store.setState((state) => ({ status: { ...state.status, window: tokens } }));
    }, this.report);
  }

  /** Takes up the `keys` setting as it now stands. */
  adoptKeys(): void {
    const keymap = createKeymap(this.cairn.project.settings.keys);
    this.transcript.expandKey = keymap.label('expand');
    this.store.setState({ keymap });
  }

  async prompt({ text, images }: Submission): Promise<void> {
    if (images.length > 0) this.images.set(text, images);
    this.session.send({ type: 'prompt', message: await this.session.compose(text, images) });
  }

  /** Moves the steering that has not been delivered back into the draft. False when there is none. */
  retract(): boolean {
    const { queue } = this.store.getState();
    this.session.send({ type: 'retract' });
    this.handBack(queue);
    return queue.length > 0;
  }

  /** A question of the screen's or a command's own. */
  ask(question: Question, unprompted: boolean = false): Promise<Answer> {
    const id = `screen-${++this.asked}`;
    return new Promise((resolve) => {
      const answer = (given: Answer): void => {
        this.closeQuestion(id);
        resolve(given);
      };
      this.openQuestion({ id, question, unprompted, answer });
    });
  }

  open(dialog: DialogRequest | undefined): void {
    this.store.setState({ dialog });
  }

  /** Opens set-up unless there is a model to talk to, and says whether there is. */
  ensureModel(): boolean {
    try {
      return this.session.choice.model !== undefined;
    } catch (error) {
      if (this.cairn.project.settings.model) this.report(error);
      this.open({ kind: 'setup' });
      return false;
    }
  }

  /** A line that stays in the transcript. */
  notice(text: string, level?: NoticeEvent['level']): void {
    this.transcript.show({ notice: maskKeys(text, this.cairn.project.providers.secrets()), level });
    this.emit('changed');
  }

  readonly report = (error: unknown): void => this.notice(messageOf(error), 'error');

  /** A line that passes. */
  hint(text: string | undefined): void {
    clearTimeout(this.hintTimer);
    this.store.setState({ hint: text });
    if (text) this.hintTimer = setTimeout(() => this.hint(undefined), HINT_MS);
  }

  private openTranscript(): Transcript {
    return new Transcript(this.session.stored, { expandKey: this.store.getState().keymap.label('expand') });
  }

  private follow(): () => void {
    this.refresh();
    this.listCommands();
    return this.session.subscribe((event) => this.apply(event));
  }

  /** Skills, custom commands and servers' prompts come and go. */
  private listCommands(): void {
    this.session.commands().then((commands) => this.store.setState({ commands }), this.report);
  }

  private apply(event: AgentEvent): void {
    const { store, session } = this;
    if (event.type === 'session' && this.transcript.overgrown) this.transcript = this.openTranscript();
    this.transcript.apply(event);
    if (event.type === 'operations')
      store.setState({
        jobs: event.running.map(({ name }) => ({
          label: name === '!' ? 'Running' : `Running ${name}`,
          since: Date.now(),
        })),
      });
    const turn = session.agent.turnRunning ? progressAfter(store.getState().turn, event, Date.now()) : undefined;
    if (turn !== store.getState().turn) store.setState({ turn });
    this.stale ||= STATUS_EVENTS.has(event.type);
    if (event.type === 'status' || event.type === 'done') this.listCommands();
    this.emit('changed');
    if (event.type === 'approval') {
      const { id, question } = event;
      const answer = (given: Answer): void => session.send({ type: 'answer', id, answer: given });
      this.openQuestion({ id, question, unprompted: true, answer });
      this.emit('attention', 'Waiting for your answer');
    } else if (event.type === 'answered') this.closeQuestion(event.id);
    else if (event.parentCallId) return;
    else if (event.type === 'queue') store.setState({ queue: event.texts });
    else if (event.type === 'returned') this.handBack(event.texts);
    else if (event.type === 'done') {
      this.images.clear();
      if (event.reason !== 'interrupted') this.emit('attention', event.error ?? 'Finished');
    }
  }

  private handBack(texts: string[]): void {
    for (const text of texts.toReversed()) this.draft.getState().put(text, this.images.get(text));
  }

  private openQuestion(open: OpenQuestion): void {
    this.store.setState(({ questions }) => ({ questions: [...questions, open] }));
  }

  private closeQuestion(id: string): void {
    this.store.setState(({ questions }) => ({ questions: questions.filter((open) => open.id !== id) }));
  }
}
