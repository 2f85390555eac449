import type { ContentBlock, SessionModeState, SessionUpdate, StopReason } from '@agentclientprotocol/sdk';
import { parseCommandLine } from '../../protocol/command.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import type { Input } from '../../protocol/inputs.ts';
import { MODE_SUMMARIES, MODES, type Mode } from '../../protocol/modes.ts';
import type { Answer, Question } from '../../protocol/questions.ts';
import type { Cairn, CommandOutcome, Session } from '../../runtime/api/index.ts';
import { CallView } from './call-view.ts';
import { Feed } from './feed.ts';
import { type Prompt, readPrompt } from './prompt.ts';
import { askEditor, type Editor } from './questions.ts';
import { replay } from './replay.ts';
import { availableCommands, showResult } from './slash.ts';

export interface ThreadParts {
  id: string;
  cairn: Cairn;
  editor: Editor;
  /** Told of each conversation that the thread takes up, the first too. */
  onAdopt(session: Session): void;
}

/** What an editor calls a session. It keeps its id when a command such as `/fork` changes its session. */
export class Thread {
  readonly feed: Feed;
  private readonly parts: ThreadParts;
  private session: Session;
  /** Shared by the running prompt and those that wait behind it. */
  private work = new AbortController();
  private queue: Promise<unknown> = Promise.resolve();
  private question?: AbortController;
  private welcomed = false;
  private readonly openedUntrusted: boolean;

  constructor(parts: ThreadParts, session: Session) {
    this.parts = parts;
    this.session = session;
    this.openedUntrusted = parts.cairn.project.untrusted.length > 0;
    const view = new CallView(() => this.session);
    this.feed = new Feed(view, (update) => this.send(update));
    this.adopt(session);
  }

  get id(): string {
    return this.parts.id;
  }

  get modes(): SessionModeState {
    const availableModes = MODES.map((id) => ({
      id,
      name: id.charAt(0).toUpperCase() + id.slice(1),
      description: MODE_SUMMARIES[id],
    }));
    return { currentModeId: this.session.mode, availableModes };
  }

  setMode(mode: Mode): void {
    this.session.send({ type: 'set_mode', mode });
  }

  replay(): void {
    const entries = this.session.stored.since(0).map(({ entry }) => entry);
    replay(entries, this.feed);
  }

  async announceCommands(): Promise<void> {
    const commands = await availableCommands(this.session).catch(() => undefined);
    if (commands) this.send({ sessionUpdate: 'available_commands_update', availableCommands: commands });
  }

  prompt(blocks: ContentBlock[]): Promise<StopReason> {
    const { signal } = this.work;
    const stopped = this.queue
      .then(() => this.perform(blocks, signal))
      .catch((error: unknown): StopReason => {
        if (signal.aborted) return 'cancelled';
        throw error;
      });
    this.queue = Promise.allSettled([stopped]);
    return stopped;
  }

  cancel(): void {
    this.work.abort();
    this.work = new AbortController();
    this.session.send({ type: 'interrupt' });
  }

  async close(): Promise<void> {
    this.cancel();
    await this.queue;
    await this.session.close();
  }

  private send(update: SessionUpdate): void {
    const { id: sessionId, editor, cairn } = this.parts;
    // A write fails only once the editor has gone, and that closes every thread.
    editor.client.notify('session/update', { sessionId, update: cairn.project.mask(update) }).catch(() => {});
  }

  private ask(question: Question, signal: AbortSignal): Promise<Answer | undefined> {
    return askEditor(question, { ...this.parts.editor, sessionId: this.parts.id, feed: this.feed, signal });
  }

  private adopt(session: Session): void {
    this.session = session;
    session.subscribe((event) => {
      this.feed.hear(event);
      if (event.type === 'answered') this.question?.abort();
      if (event.type === 'approval') void this.approve(event);
    });
    this.parts.onAdopt(session);
  }

  private async approve({ id, question }: Extract<AgentEvent, { type: 'approval' }>): Promise<void> {
    this.question = new AbortController();
    const { signal } = this.question;
    const answer = await this.ask(question, signal);
    if (answer) this.session.send({ type: 'answer', id, answer });
    else if (!signal.aborted) this.cancel();
  }

  private async switchTo(next: Session): Promise<void> {
    await this.session.close();
    this.adopt(next);
    this.feed.hear({ type: 'mode', mode: next.mode });
    this.feed.showPlan(next.status.todos);
  }

  /** An editor shows nothing for a session that it has not been told of, so this waits for the first prompt. */
  private async welcome(signal: AbortSignal): Promise<void> {
    const { cairn } = this.parts;
    if (cairn.project.untrusted.length > 0) await this.askForTrust(signal);
    if (cairn.project.untrusted.length > 0)
      this.feed.notice(`Ignoring ${cairn.project.untrusted.join(', ')}. The next thread will ask again.`);
    else if (this.openedUntrusted) await this.reopen();
    for (const warning of cairn.project.warnings) this.feed.notice(warning);
    this.welcomed = true;
  }

  private async askForTrust(signal: AbortSignal): Promise<void> {
    const { cairn } = this.parts;
    const reason = 'These files can run commands or send your key elsewhere, so they are ignored until you say yes.';
    const preview = { kind: 'output', text: cairn.project.untrusted.join('\n') } as const;
    const answer = await this.ask({ kind: 'confirm', title: 'Trust this project?', reason, preview }, signal);
    signal.throwIfAborted();
    if (answer?.choice === 'yes') cairn.project.trust();
  }

  /** The session was made from the settings as they were without the project's. */
  private async reopen(): Promise<void> {
    const { cairn } = this.parts;
    const { stored, options, mode } = this.session;
    await this.session.close();
    await this.switchTo(
      stored.saved ? cairn.resume(this.session.id, { ...options, mode }) : cairn.start({ ...options, mode }),
    );
  }

  private async perform(blocks: ContentBlock[], signal: AbortSignal): Promise<StopReason> {
    signal.throwIfAborted();
    this.feed.beginMessage();
    if (!this.welcomed) await this.welcome(signal);
    const prompt = await readPrompt(blocks, this.session, (text) =>
      this.feed.hear({ type: 'notice', level: 'warning', text }),
    );
    signal.throwIfAborted();
    const input: Input | undefined = parseCommandLine(prompt.text)
      ? await this.command(prompt, signal)
      : { type: 'prompt', message: await this.session.compose(prompt.text, prompt.attachments) };
    const reason = input ? await this.turn(input, signal) : 'end_turn';
    await this.showStanding();
    return signal.aborted ? 'cancelled' : reason;
  }

  /** Resolves to what the command has for the agent. Its failure is an answer, and no fault of the protocol's. */
  private async command({ text, attachments }: Prompt, signal: AbortSignal): Promise<Input | undefined> {
    const answer = async (question: Question): Promise<Answer> =>
      (await this.ask(question, signal)) ?? { choice: 'no' };
    const result = await this.session.command(text, { signal, answer }).catch((error: unknown): CommandOutcome => {
      if (error instanceof CairnError) return { notice: error.message };
      throw error;
    });
    if (result.session) await this.switchTo(result.session);
    showResult(result, this.feed);
    const { input } = result;
    if (input?.type !== 'prompt') return input;
    return { type: 'prompt', message: { role: 'user', content: [...input.message.content, ...attachments] } };
  }

  private async turn(input: Input, signal: AbortSignal): Promise<StopReason> {
    const { session } = this;
    await session.checkReady();
    signal.throwIfAborted();
    const { reason, error } = await session.finish(input);
    if (reason === 'failed') throw new CairnError(error);
    if (error) this.feed.notice(error);
    if (reason === 'interrupted') return 'cancelled';
    if (reason !== 'limit') return 'end_turn';
    return session.stored.last('assistant')?.entry.stop === 'length' ? 'max_tokens' : 'max_turn_requests';
  }

  /** What a turn or a command may have changed: the title, the context used and the commands. */
  private async showStanding(): Promise<void> {
    const { stored } = this.session;
    const { totals } = this.session.status;
    if (stored.info.title) this.send({ sessionUpdate: 'session_info_update', title: stored.info.title });
    const size = totals.context > 0 && (await this.session.contextWindow());
    const cost = totals.cost === undefined ? undefined : { amount: totals.cost, currency: 'USD' };
    if (size) this.send({ sessionUpdate: 'usage_update', used: totals.context, size, cost });
    void this.announceCommands();
  }
}
