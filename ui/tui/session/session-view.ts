import type { AgentEvent, DoneReason, ImagePart, Session } from '../../../src/index.ts';
import type { DraftState } from '../composer/draft.ts';
import { Transcript } from '../transcript/transcript.ts';
import { createSessionStore, reduce, type SessionState, type SessionStore } from './session-store.ts';
import type { Standing } from './standing.ts';

/** One session as the screen holds it, in sight or not. Its events go into its transcript and its store. */
export class SessionView {
  transcript: Transcript;
  /** The composer's contents, while another session has the composer. */
  draft?: Pick<DraftState, 'editor' | 'chips'>;
  /** How the last turn ended, until the user has looked. */
  unseen?: DoneReason;
  /** The images of the messages sent in this turn, by text, should one be handed back. */
  readonly images = new Map<string, ImagePart[]>();
  /** Messages that were handed back while it was out of sight. */
  readonly returned: Array<[text: string, images?: ImagePart[]]> = [];
  /** How many of the user's lines to it are taking effect. */
  holds = 0;
  private store: SessionStore;
  private unsubscribe?: () => void;

  constructor(
    public session: Session,
    private readonly expandKey: () => string,
    private readonly onEvent: (view: SessionView, event: AgentEvent) => void,
  ) {
    this.transcript = this.openTranscript();
    this.store = createSessionStore(session.id, session.status);
    this.follow();
  }

  get state(): SessionState {
    return this.store.getState();
  }

  /** False once its session has been given up. */
  get open(): boolean {
    return this.unsubscribe !== undefined;
  }

  get standing(): Standing | undefined {
    const { question, turn, operations } = this.state;
    if (question) return 'waiting';
    if (turn || operations.some(({ activity, name }) => activity || name === '!')) return 'running';
    return this.unseen && (this.unseen === 'finished' ? 'done' : 'failed');
  }

  /** Takes up the same session, opened again. The transcript stays where it was, unless the history has grown. */
  reopen(session: Session): void {
    const grown = session.stored.end !== this.session.stored.end;
    this.session = session;
    if (grown) this.reread();
    const { race } = this.state;
    this.store = createSessionStore(session.id, session.status);
    this.update({ race });
    this.follow();
  }

  /** Draws the transcript afresh from the history. */
  reread(): void {
    this.transcript = this.openTranscript();
  }

  /** Gives the session up, for another Cairn to open. The draft and the place in the transcript are kept. */
  close(): Promise<void> {
    this.unsubscribe?.();
    this.unsubscribe = undefined;
    this.store.setState({ turn: undefined, question: undefined, operations: [] });
    return this.session.close();
  }

  /** For what the screen alone knows of the session. */
  update(change: Partial<SessionState>): void {
    this.store.setState(change);
  }

  /** Hands back all that waits for the turn to end. */
  returnLater(): void {
    const { later } = this.state;
    for (const { text, images } of later) this.returned.push([text, images]);
    if (later.length > 0) this.update({ later: [] });
  }

  apply(event: AgentEvent): void {
    // A new transcript would lose a `!command` that is still running, since that is not stored yet.
    if (event.type === 'session' && this.transcript.overgrown && this.state.operations.length === 0) this.reread();
    if (event.type === 'race' && event.applied) this.reread();
    this.transcript.apply(event);
    this.store.setState((state) => reduce(state, event, Date.now()), true);
    if (event.type === 'returned' && !event.parentCallId)
      for (const text of event.texts) this.returned.push([text, this.images.get(text)]);
    if (event.type === 'done' && !event.parentCallId) {
      this.images.clear();
      // What was queued counted on the turn going well.
      if (event.reason !== 'finished') this.returnLater();
    }
    this.onEvent(this, event);
  }

  private follow(): void {
    this.unsubscribe = this.session.subscribe((event) => this.apply(event));
  }

  private openTranscript(): Transcript {
    return new Transcript(
      {
        before: (seq, limit) => this.session.stored.before(seq, limit),
        toolInfo: (name) => this.session.toolInfo(name),
      },
      { expandKey: this.expandKey() },
    );
  }
}
