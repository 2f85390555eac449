import { EventEmitter } from 'node:events';
import { createStore } from 'zustand/vanilla';
import {
  type AgentEvent,
  type Cairn,
  type ImagePart,
  messageOf,
  type NoticeEvent,
  type Session,
} from '../../../src/index.ts';
import { createDraft, type Submission } from '../composer/draft.ts';
import type { DialogRequest } from '../dialogs/registry.tsx';
import { createKeymap } from '../input/keymap.ts';
import { createSessionStore, reduce, type SessionState, type SessionStore } from '../session/session-store.ts';
import { Transcript } from '../transcript/transcript.ts';
import type { ScreenStore, ShownStore } from './screen-store.ts';

const HINT_MS = 2000;

interface ControllerEvents {
  /** The transcript or the session's state has changed. */
  changed: [];
  /** The session's status has changed. */
  status: [];
  /** A turn has ended or is waiting. */
  attention: [message: string];
}

/** Shows one session at a time: its events go into its transcript and its store. */
export class Controller extends EventEmitter<ControllerEvents> {
  readonly draft = createDraft();
  /** Both stores as of the last `present()`. React draws this, so that many events in a frame cost one render. */
  readonly shown: ShownStore;
  transcript: Transcript;
  /** Once the screen has closed, nothing more may be started. */
  closed = false;
  private sessionStore: SessionStore;
  private unsubscribe: () => void;
  private hintTimer: NodeJS.Timeout | undefined;
  private listing: NodeJS.Immediate | undefined;
  /** The images of the messages sent in this turn, by text, should one be handed back. */
  private readonly images = new Map<string, ImagePart[]>();

  constructor(
    readonly cairn: Cairn,
    readonly screen: ScreenStore,
    public session: Session,
  ) {
    super();
    this.transcript = this.openTranscript();
    this.sessionStore = createSessionStore(session.status);
    this.unsubscribe = this.follow();
    this.shown = createStore(() => ({ screen: screen.getState(), session: this.state }));
  }

  /** That of the session on screen. */
  get state(): SessionState {
    return this.sessionStore.getState();
  }

  /** Brings `shown` up to date, and says whether that changed it. */
  present(): boolean {
    const [before, screen, session] = [this.shown.getState(), this.screen.getState(), this.state];
    if (before.screen === screen && before.session === session) return false;
    this.shown.setState({ screen, session });
    return true;
  }

  async switchTo(next: Session): Promise<void> {
    const previous = this.session;
    this.unsubscribe();
    this.session = next;
    this.transcript = this.openTranscript();
    this.sessionStore = createSessionStore(next.status);
    this.unsubscribe = this.follow();
    this.emit('status');
    this.emit('changed');
    await previous.close();
  }

  close(): Promise<void> {
    this.closed = true;
    return this.session.close();
  }

  /** For a change that the session cannot have heard of, such as a branch switched in another window. */
  rereadStatus(): void {
    this.apply({ type: 'status', status: this.session.status });
  }

  /** Takes up the `keys` setting as it now stands. */
  adoptKeys(): void {
    const keymap = createKeymap(this.cairn.project.settings.keys);
    this.transcript.expandKey = keymap.label('expand');
    this.screen.setState({ keymap });
  }

  async prompt({ text, images }: Submission): Promise<void> {
    if (images.length > 0) this.images.set(text, images);
    this.session.send({ type: 'prompt', message: await this.session.compose(text, images) });
  }

  /** Moves the steering that has not been delivered back into the draft. False when there is none. */
  retract(): boolean {
    const { queue } = this.state;
    this.session.send({ type: 'retract' });
    this.handBack(queue);
    return queue.length > 0;
  }

  open(dialog: DialogRequest | undefined): void {
    this.screen.setState({ dialog });
  }

  /** Opens set-up unless there is a model to talk to, and says whether there is. */
  ensureModel(): boolean {
    if (this.session.status.model) return true;
    // The settings name one that cannot be used, and this says why.
    if (this.session.project.settings.model) this.session.checkReady().catch(this.report);
    this.open({ kind: 'setup' });
    return false;
  }

  /** A line that stays in the transcript. */
  notice(text: string, level?: NoticeEvent['level']): void {
    this.transcript.show({ notice: this.session.project.mask(text), level });
    this.emit('changed');
  }

  readonly report = (error: unknown): void => this.notice(messageOf(error), 'error');

  /** A line that passes. */
  hint(text: string | undefined): void {
    clearTimeout(this.hintTimer);
    this.screen.setState({ hint: text });
    if (text) this.hintTimer = setTimeout(() => this.hint(undefined), HINT_MS);
  }

  private openTranscript(): Transcript {
    const { session } = this;
    return new Transcript(
      { before: (seq, limit) => session.stored.before(seq, limit), toolInfo: (name) => session.toolInfo(name) },
      { expandKey: this.screen.getState().keymap.label('expand') },
    );
  }

  private follow(): () => void {
    this.listCommands();
    return this.session.subscribe((event) => this.apply(event));
  }

  /** Skills, custom commands and servers' prompts come and go. Looking reads files, so it is done once for many causes. */
  private listCommands(): void {
    this.listing ??= setImmediate(() => {
      this.listing = undefined;
      if (!this.closed) this.session.commands().then((commands) => this.screen.setState({ commands }), this.report);
    });
  }

  private apply(event: AgentEvent): void {
    // A new transcript would lose a `!command` that is still running, since that is not stored yet.
    if (event.type === 'session' && this.transcript.overgrown && this.state.operations.length === 0)
      this.transcript = this.openTranscript();
    this.transcript.apply(event);
    this.sessionStore.setState((state) => reduce(state, event, Date.now()), true);
    this.emit('changed');
    if (event.type === 'approval' && !event.operationId) this.emit('attention', 'Waiting for your answer');
    if (event.parentCallId) return;
    if (event.type === 'status') {
      this.emit('status');
      if (!this.state.turn) this.listCommands();
    } else if (event.type === 'returned') this.handBack(event.texts);
    else if (event.type === 'done') {
      this.listCommands();
      this.images.clear();
      if (event.reason !== 'interrupted') this.emit('attention', event.error ?? 'Finished');
    }
  }

  private handBack(texts: string[]): void {
    for (const text of texts.toReversed()) this.draft.getState().put(text, this.images.get(text));
  }
}
