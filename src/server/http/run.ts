import { EventEmitter, once } from 'node:events';
import type { AgentEvent, DoneEvent, Usage } from '../../protocol/events.ts';
import type { UserMessage } from '../../protocol/messages.ts';
import type { Session } from '../../runtime/api/index.ts';
import { AnswerText } from '../answer-text.ts';
import { StopSequences } from './stop-sequences.ts';

/** Tokens cannot be counted while text streams, so a client's limit is held to by length. */
const CHARACTERS_PER_TOKEN = 4;

export interface Ending {
  status: 'completed' | 'incomplete' | 'cancelled' | 'failed';
  error?: string;
  text: string;
  /** Of every request in the turn, a sub-agent's too. */
  usage: Usage;
}

export interface RunSettings {
  /** Whether text goes out as it arrives. Otherwise each reply waits until no retry can replace it. */
  stream: boolean;
  maxTokens?: number;
  /** Each reply's text is cut at the first of these. The agent's work goes on. */
  stop?: string[];
  /** Called while the session is still open. */
  onEnd?(ending: Ending, pieces: readonly string[]): void;
}

/** One turn, as text that any number of clients can follow from its start. */
export class Run {
  /** Resolves once the conversation is closed. Never rejects. */
  readonly ended: Promise<Ending>;
  private readonly session: Session;
  private readonly settings: RunSettings;
  private readonly pieces: string[] = [];
  private readonly answer = new AnswerText();
  private readonly usage: Usage = { input: 0, output: 0, cached: 0 };
  private readonly progress = new EventEmitter().setMaxListeners(0);
  private readonly stops: StopSequences;
  private held = '';
  private room: number;
  private over = false;

  constructor(session: Session, prompt: UserMessage, settings: RunSettings) {
    this.session = session;
    this.settings = settings;
    this.stops = new StopSequences(settings.stop);
    this.room = (settings.maxTokens ?? Number.POSITIVE_INFINITY) * CHARACTERS_PER_TOKEN;
    session.subscribe((event) => this.hear(event));
    this.ended = session.finish({ type: 'prompt', message: prompt }).then((done) => this.end(done));
  }

  cancel(): void {
    this.session.send({ type: 'interrupt' });
  }

  async *text(): AsyncGenerator<string> {
    for (let next = 0; !this.over || next < this.pieces.length; ) {
      const piece = this.pieces[next];
      if (piece === undefined) await once(this.progress, 'change');
      else {
        next++;
        yield piece;
      }
    }
  }

  private hear(event: AgentEvent): void {
    if (event.type === 'usage') for (const key of ['input', 'output', 'cached'] as const) this.usage[key] += event[key];
    if (event.parentCallId) return;
    if (event.type === 'usage') this.endReply(event.cut);
    if (event.type === 'retry') {
      this.held = '';
      this.stops.end();
      this.answer.retry();
    }
    if (event.type !== 'text') return;
    this.held += this.stops.add(event.delta);
    if (this.settings.stream || this.held.length > this.room) this.release();
  }

  private release(): void {
    const piece = this.answer.add(this.held);
    this.held = '';
    if (!piece || this.room < 0) return;
    const fits = piece.length <= this.room;
    this.pieces.push(fits ? piece : piece.slice(0, this.room).replace(/\p{Surrogate}$/u, ''));
    this.room -= piece.length;
    this.progress.emit('change');
    if (!fits) this.cancel();
  }

  private endReply(cut?: boolean): void {
    if (!cut) this.held += this.stops.end();
    this.release();
    this.answer.endReply(cut);
  }

  private statusOf({ reason }: DoneEvent): Ending['status'] {
    if (reason === 'failed') return 'failed';
    if (reason === 'limit' || this.room < 0) return 'incomplete';
    return reason === 'interrupted' ? 'cancelled' : 'completed';
  }

  private async end(done: DoneEvent): Promise<Ending> {
    this.endReply();
    // Neither API has a field for a step limit or failing checks, and the client must not miss them.
    if (done.error && done.reason !== 'failed') this.held = `[${done.error}]`;
    this.endReply();
    const ending = { status: this.statusOf(done), error: done.error, text: this.pieces.join(''), usage: this.usage };
    this.settings.onEnd?.(ending, this.pieces);
    await this.session.close();
    this.over = true;
    this.progress.emit('change');
    return ending;
  }
}
