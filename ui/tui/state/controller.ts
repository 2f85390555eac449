import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { createStore } from 'zustand/vanilla';
import { type AgentEvent, type Cairn, messageOf, type NoticeEvent, type Session } from '../../../src/index.ts';
import { createDraft, type Submission } from '../composer/draft.ts';
import type { DialogRequest } from '../dialogs/registry.tsx';
import { createEditor } from '../input/editor.ts';
import { createKeymap } from '../input/keymap.ts';
import type { SessionState } from '../session/session-store.ts';
import { SessionView } from '../session/session-view.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { ScreenStore, ShownStore } from './screen-store.ts';

const HINT_MS = 2000;
/** How many sessions that were left keep their place in the transcript. */
const MOST_VIEWS = 20;

interface ControllerEvents {
  /** The transcript or the session's state has changed. */
  changed: [];
  /** The session's status has changed. */
  status: [];
  /** Any session's event, bar those that stream. */
  heard: [view: SessionView, event: AgentEvent];
  /** A turn has ended or is waiting. */
  attention: [message: string, outOfSight: boolean];
}

/** Holds the sessions that the user has opened, and shows one at a time. The others work on behind it. */
export class Controller extends EventEmitter<ControllerEvents> {
  readonly draft = createDraft();
  /** Both stores as of the last `present()`. React draws this, so that many events in a frame cost one render. */
  readonly shown: ShownStore;
  /** By their sessions' ids, the one shown longest ago first. */
  readonly views = new Map<string, SessionView>();
  /** The one on screen. */
  view: SessionView;
  /** Once the screen has closed, nothing more may be started. */
  closed = false;
  private hintTimer: NodeJS.Timeout | undefined;
  private tidying: NodeJS.Immediate | undefined;
  private listing: NodeJS.Immediate | undefined;

  constructor(
    readonly cairn: Cairn,
    readonly screen: ScreenStore,
    session: Session,
  ) {
    super();
    this.view = this.viewOf(session);
    this.listCommands();
    this.shown = createStore(() => ({ screen: screen.getState(), session: this.state }));
  }

  get session(): Session {
    return this.view.session;
  }

  get transcript(): Transcript {
    return this.view.transcript;
  }

  get state(): SessionState {
    return this.view.state;
  }

  /** The sessions out of sight in which a turn, a command or a job is running. */
  get behind(): SessionView[] {
    return [...this.views.values()].filter((view) => view !== this.view && view.open && view.session.working);
  }

  /** Brings `shown` up to date, and says whether that changed it. */
  present(): boolean {
    const [before, screen, session] = [this.shown.getState(), this.screen.getState(), this.state];
    if (before.screen === screen && before.session === session) return false;
    this.shown.setState({ screen, session });
    return true;
  }

  /** Whether all that `shown` lacks is a running turn's progress, which nobody has to act on. */
  get onlyProgressed(): boolean {
    const { screen, session: before } = this.shown.getState();
    const now = this.state;
    if (screen !== this.screen.getState() || before === now || before.id !== now.id) return false;
    return Boolean(before.turn && now.turn) && before.question === now.question && before.race === now.race;
  }

  /** With `keepDraft`, what is in the composer was typed for `next`. */
  async switchTo(next: Session, keepDraft: boolean = true): Promise<void> {
    const [previous, view] = [this.view, this.viewOf(next)];
    if (view === previous) return;
    const { editor, chips } = this.draft.getState();
    if (!keepDraft) previous.draft = { editor, chips };
    if (!keepDraft || !editor.text) this.draft.setState(view.draft ?? { editor: createEditor(), chips: [] });
    else if (view.draft?.editor.text) this.draft.getState().merge(view.draft);
    const { question } = view.state;
    if (question) view.update({ question: { ...question, unseen: true } });
    Object.assign(view, { draft: undefined, unseen: undefined });
    this.view = view;
    this.handBack();
    this.listCommands();
    this.emit('status');
    this.emit('changed');
    await this.tidy();
  }

  /** Leaves the draft with its session. The returned function brings it back, unless the screen has moved on. */
  setDraftAside(): (() => void) | undefined {
    const { view } = this;
    const { editor, chips } = this.draft.getState();
    if (!editor.text || view.draft) return undefined;
    view.draft = { editor, chips };
    this.draft.setState({ editor: createEditor(), chips: [] });
    return () => {
      if (view !== this.view || !view.draft) return;
      this.draft.getState().merge(view.draft);
      view.draft = undefined;
    };
  }

  /** Keeps a session open until a line that was sent to it has had its effect. */
  async holding(view: SessionView, work: () => Promise<void>): Promise<void> {
    view.holds++;
    try {
      await work();
    } finally {
      view.holds--;
      this.tidySoon();
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.views.values()].map((view) => view.close()));
  }

  /** For a change that the session cannot have heard of, such as a branch switched in another window. */
  rereadStatus(): void {
    this.view.apply({ type: 'status', status: this.session.status });
  }

  /** Takes up the `keys` setting as it now stands. */
  adoptKeys(): void {
    const keymap = createKeymap(this.cairn.project.settings.keys);
    this.transcript.expandKey = keymap.label('expand');
    this.screen.setState({ keymap });
  }

  async prompt({ text, images, pastes }: Submission, view: SessionView = this.view): Promise<void> {
    if (images.length > 0) view.images.set(text, images);
    view.session.send({ type: 'prompt', message: { ...(await view.session.compose(text, images)), pastes } });
  }

  /** Moves what is queued, and the steering that has not been delivered, back into the draft. False when there is none. */
  retract(): boolean {
    const { queue, later } = this.state;
    this.session.send({ type: 'retract' });
    for (const text of queue) this.view.returned.push([text, this.view.images.get(text)]);
    this.view.returnLater();
    this.handBack();
    return queue.length + later.length > 0;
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
  notice(text: string, level?: NoticeEvent['level'], view: SessionView = this.view): void {
    view.transcript.show({ notice: view.session.project.mask(text), level });
    this.emit('changed');
  }

  readonly report = (error: unknown): void => this.notice(messageOf(error), 'error');

  /** A line that passes. */
  hint(text: string | undefined): void {
    clearTimeout(this.hintTimer);
    this.screen.setState({ hint: text });
    if (text) this.hintTimer = setTimeout(() => this.hint(undefined), HINT_MS);
  }

  private viewOf(session: Session): SessionView {
    const expandKey = (): string => this.screen.getState().keymap.label('expand');
    const view = this.views.get(session.id) ?? new SessionView(session, expandKey, (...heard) => this.hear(...heard));
    if (view.session !== session) view.reopen(session);
    this.views.delete(session.id);
    this.views.set(session.id, view);
    return view;
  }

  /** Not at once, since a prompt or a command that was waiting may be about to start. */
  private tidySoon(): void {
    this.tidying ??= setImmediate(() => {
      this.tidying = undefined;
      if (!this.closed) this.tidy().catch(this.report);
    });
  }

  /** Gives up the sessions out of sight that have nothing running, and tells the screen how the others stand. */
  private async tidy(): Promise<void> {
    const others = [...this.views.values()].filter((view) => view !== this.view);
    const closing = others
      .filter(({ open, holds, session }) => open && holds === 0 && !session.working)
      .map((view) => view.close());
    const spare = others.filter(({ open, unseen, draft }) => !open && !unseen && !draft?.editor.text);
    for (const { session } of spare.slice(0, -MOST_VIEWS)) this.views.delete(session.id);
    const standings = Object.fromEntries(
      others.flatMap(({ session, standing }) => (standing ? [[session.id, standing]] : [])),
    );
    if (!isDeepStrictEqual(standings, this.screen.getState().others)) this.screen.setState({ others: standings });
    await Promise.all(closing);
  }

  /** Skills, custom commands and servers' prompts come and go. Looking reads files, so it is done once for many causes. */
  private listCommands(): void {
    this.listing ??= setImmediate(() => {
      this.listing = undefined;
      if (!this.closed) this.session.commands().then((commands) => this.screen.setState({ commands }), this.report);
    });
  }

  private hear(view: SessionView, event: AgentEvent): void {
    const shown = view === this.view;
    if (shown) this.emit('changed');
    if ('delta' in event) return;
    this.emit('heard', view, event);
    const ended = event.type === 'done' && !event.parentCallId && event.reason !== 'interrupted';
    const asks = event.type === 'approval' && (!event.operationId || !shown || event.question.kind === 'permission');
    const raced =
      event.type === 'race' && event.stage === 'ended' && !event.applied && view.state.operations.length > 0;
    if (raced && !shown) view.unseen = 'finished';
    const news = raced
      ? event.verdict
      : ended
        ? (event.error ?? 'Finished')
        : asks
          ? 'Waiting for your answer'
          : undefined;
    if (news) this.emit('attention', shown ? news : `${view.state.status.title}: ${news}`, !shown);
    if (!shown) {
      if (ended) view.unseen = event.reason;
      this.tidySoon();
      return;
    }
    this.handBack();
    if (event.type === 'status') this.emit('status');
    if (event.type === 'done' || (event.type === 'status' && !this.state.turn)) this.listCommands();
  }

  private handBack(): void {
    for (const [text, images] of this.view.returned.splice(0).reverse()) this.draft.getState().put(text, images);
  }
}
