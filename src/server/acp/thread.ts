import type { ContentBlock, SessionModeState, SessionUpdate, StopReason } from '@agentclientprotocol/sdk';
import { maskDeep } from '../../config/secrets.ts';
import type { CommandResult } from '../../protocol/command.ts';
import { parseCommandLine } from '../../protocol/command-line.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import type { Input } from '../../protocol/inputs.ts';
import { MODE_SUMMARIES, MODES, type Mode } from '../../protocol/modes.ts';
import type { Answer, Question } from '../../protocol/questions.ts';
import type { App } from '../../runtime/cairn.ts';
import { runCommand } from '../../runtime/commands/registry.ts';
import type { Conversation } from '../../runtime/session.ts';
import { CallView } from './call-view.ts';
import { Feed } from './feed.ts';
import { type Prompt, readPrompt } from './prompt.ts';
import { askEditor, type Editor } from './questions.ts';
import { replay } from './replay.ts';
import { availableCommands, showResult } from './slash.ts';

export interface ThreadParts {
  id: string;
  app: App;
  editor: Editor;
  /** Told of each conversation that the thread takes up, the first too. */
  onAdopt(conversation: Conversation): void;
}

/** What an editor calls a session. It keeps its id when a command such as `/fork` changes its conversation. */
export class Thread {
  readonly feed: Feed;
  private readonly parts: ThreadParts;
  private conversation: Conversation;
  /** Shared by the running prompt and those that wait behind it. */
  private work = new AbortController();
  private queue: Promise<unknown> = Promise.resolve();
  private question?: AbortController;
  private welcomed = false;
  private readonly openedUntrusted: boolean;

  constructor(parts: ThreadParts, conversation: Conversation) {
    this.parts = parts;
    this.conversation = conversation;
    this.openedUntrusted = parts.app.untrusted.length > 0;
    const view = new CallView(conversation.workspace, () => parts.app.providers.secrets());
    this.feed = new Feed(view, (update) => this.send(update));
    this.adopt(conversation);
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
    return { currentModeId: this.conversation.mode, availableModes };
  }

  setMode(mode: Mode): void {
    this.conversation.send({ type: 'set_mode', mode });
  }

  replay(): void {
    const entries = this.conversation.session.since(0).map(({ entry }) => entry);
    replay(entries, this.feed);
  }

  async announceCommands(): Promise<void> {
    const commands = await availableCommands(this.conversation).catch(() => undefined);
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
    this.conversation.send({ type: 'interrupt' });
  }

  async close(): Promise<void> {
    this.cancel();
    await this.queue;
    await this.conversation.close();
  }

  private send(update: SessionUpdate): void {
    const { id: sessionId, editor, app } = this.parts;
    // A write fails only once the editor has gone, and that closes every thread.
    editor.client
      .notify('session/update', { sessionId, update: maskDeep(update, app.providers.secrets()) })
      .catch(() => {});
  }

  private ask(question: Question, signal: AbortSignal): Promise<Answer | undefined> {
    return askEditor(question, { ...this.parts.editor, sessionId: this.parts.id, feed: this.feed, signal });
  }

  private adopt(conversation: Conversation): void {
    this.conversation = conversation;
    conversation.subscribe((event) => {
      this.feed.hear(event);
      if (event.type === 'answered') this.question?.abort();
      if (event.type === 'approval') void this.approve(event);
    });
    this.parts.onAdopt(conversation);
  }

  private async approve({ id, question }: Extract<AgentEvent, { type: 'approval' }>): Promise<void> {
    this.question = new AbortController();
    const { signal } = this.question;
    const answer = await this.ask(question, signal);
    if (answer) this.conversation.send({ type: 'answer', id, answer });
    else if (!signal.aborted) this.cancel();
  }

  private async switchTo(next: Conversation): Promise<void> {
    await this.conversation.close();
    this.adopt(next);
    this.feed.hear({ type: 'mode', mode: next.mode });
    this.feed.showPlan(next.todos);
  }

  /** An editor shows nothing for a session that it has not been told of, so this waits for the first prompt. */
  private async welcome(signal: AbortSignal): Promise<void> {
    const { app } = this.parts;
    if (app.untrusted.length > 0) await this.askForTrust(signal);
    if (app.untrusted.length > 0)
      this.feed.notice(`Ignoring ${app.untrusted.join(', ')}. The next thread will ask again.`);
    else if (this.openedUntrusted) await this.reopen();
    for (const warning of app.warnings) this.feed.notice(warning);
    this.welcomed = true;
  }

  private async askForTrust(signal: AbortSignal): Promise<void> {
    const { app } = this.parts;
    const reason = 'These files can run commands or send your key elsewhere, so they are ignored until you say yes.';
    const preview = { kind: 'output', text: app.untrusted.join('\n') } as const;
    const answer = await this.ask({ kind: 'confirm', title: 'Trust this project?', reason, preview }, signal);
    signal.throwIfAborted();
    if (answer?.choice === 'yes') app.trust();
  }

  /** The conversation was made from the settings as they were without the project's. */
  private async reopen(): Promise<void> {
    const { app } = this.parts;
    const { session, options, mode } = this.conversation;
    await this.conversation.close();
    await this.switchTo(session.saved ? app.resume(session.id, { ...options, mode }) : app.start({ ...options, mode }));
  }

  private async perform(blocks: ContentBlock[], signal: AbortSignal): Promise<StopReason> {
    signal.throwIfAborted();
    this.feed.beginMessage();
    if (!this.welcomed) await this.welcome(signal);
    const prompt = await readPrompt(blocks, this.conversation);
    signal.throwIfAborted();
    const input: Input | undefined = parseCommandLine(prompt.text)
      ? await this.command(prompt, signal)
      : { type: 'prompt', message: await this.conversation.compose(prompt.text, prompt.attachments) };
    const reason = input ? await this.turn(input, signal) : 'end_turn';
    await this.showStanding();
    return signal.aborted ? 'cancelled' : reason;
  }

  /** Resolves to what the command has for the agent. Its failure is an answer, and no fault of the protocol's. */
  private async command({ text, attachments }: Prompt, signal: AbortSignal): Promise<Input | undefined> {
    const ask = async (question: Question): Promise<Answer> => (await this.ask(question, signal)) ?? { choice: 'no' };
    const context = { app: this.parts.app, conversation: this.conversation, interactive: false, signal, ask };
    const result = await runCommand(text, context).catch((error: unknown): CommandResult => {
      if (error instanceof CairnError) return { notice: error.message };
      throw error;
    });
    if (result.conversation) await this.switchTo(result.conversation);
    showResult(result, this.feed);
    const { input } = result;
    if (input?.type !== 'prompt') return input;
    return { type: 'prompt', message: { role: 'user', content: [...input.message.content, ...attachments] } };
  }

  private async turn(input: Input, signal: AbortSignal): Promise<StopReason> {
    const { conversation } = this;
    await conversation.checkReady();
    signal.throwIfAborted();
    const { reason, error } = await conversation.finish(input);
    if (reason === 'failed') throw new CairnError(error);
    if (error) this.feed.notice(error);
    if (reason === 'interrupted') return 'cancelled';
    if (reason === 'limit') return 'max_turn_requests';
    return conversation.session.last('assistant')?.entry.stop === 'length' ? 'max_tokens' : 'end_turn';
  }

  /** What a turn or a command may have changed: the title, the context used and the commands. */
  private async showStanding(): Promise<void> {
    const { session, totals, choice } = this.conversation;
    if (session.info.title) this.send({ sessionUpdate: 'session_info_update', title: session.info.title });
    const size = totals.context > 0 && (await choice.modelIfAny?.contextWindow());
    const cost = totals.cost === undefined ? undefined : { amount: totals.cost, currency: 'USD' };
    if (size) this.send({ sessionUpdate: 'usage_update', used: totals.context, size, cost });
    void this.announceCommands();
  }
}
