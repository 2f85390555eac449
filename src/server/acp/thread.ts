import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type {
  ContentBlock,
  SessionConfigOption,
  SessionModeState,
  SessionUpdate,
  StopReason,
} from '@agentclientprotocol/sdk';
import { parseCommandLine } from '../../protocol/command.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Answer, Question } from '../../protocol/questions.ts';
import type { Cairn, CommandOutcome, Session } from '../../runtime/api/index.ts';
import { CallView } from './call-view.ts';
import { Feed } from './feed.ts';
import { modesOf, pick, pickersOf } from './pickers.ts';
import { type Prompt, readPrompt } from './prompt.ts';
import { askEditor, type Editor } from './questions.ts';
import { replay } from './replay.ts';
import { requireKey } from './sign-in.ts';
import { availableCommands, showResult } from './slash.ts';

const LISTING_WAIT_MS = 1000;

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
  private models: string[] = [];
  /** As the editor last heard of them. */
  private pickers?: SessionConfigOption[];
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
    return modesOf(this.session);
  }

  /** Of the whole session so far, as the protocol has it. The input includes what was cached. */
  get usage(): Record<'inputTokens' | 'outputTokens' | 'cachedReadTokens' | 'totalTokens', number> {
    const { input, output, cached } = this.session.status.totals;
    return { inputTokens: input, outputTokens: output, cachedReadTokens: cached, totalTokens: input + output };
  }

  /** What the editor is about to be told in a reply. A provider that is slow to list its models is not waited for. */
  async openPickers(): Promise<SessionConfigOption[]> {
    await Promise.race([this.listModels(), delay(LISTING_WAIT_MS, undefined, { ref: false })]);
    this.pickers = pickersOf(this.session, this.models);
    return this.pickers;
  }

  async pick(id: string, value: string | boolean): Promise<SessionConfigOption[]> {
    await pick(this.session, id, value);
    this.pickers = pickersOf(this.session, this.models);
    return this.pickers;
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
      if (event.type === 'status') this.showPickers();
      if (event.type === 'usage') void this.showUsage();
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
    this.showPickers();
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
    requireKey(this.parts.cairn, session);
    if (this.models.length === 0) void this.listModels();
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
    if (stored.info.title) this.send({ sessionUpdate: 'session_info_update', title: stored.info.title });
    if (this.session.status.totals.context > 0) await this.showUsage();
    this.showPickers();
    void this.announceCommands();
  }

  private async listModels(): Promise<void> {
    const listing = await this.parts.cairn.models().catch(() => undefined);
    this.models = listing?.items.map(({ id }) => id) ?? [];
    this.showPickers();
  }

  private showPickers(): void {
    const configOptions = this.pickers && pickersOf(this.session, this.models);
    if (!configOptions || isDeepStrictEqual(configOptions, this.pickers)) return;
    this.pickers = configOptions;
    this.send({ sessionUpdate: 'config_option_update', configOptions });
  }

  /** After each request too, so that a turn that fails or is killed has still told its cost. */
  private async showUsage(): Promise<void> {
    const size = await this.session.contextWindow().catch(() => undefined);
    const { totals } = this.session.status;
    const cost = totals.cost === undefined ? undefined : { amount: totals.cost, currency: 'USD' };
    if (size) this.send({ sessionUpdate: 'usage_update', used: totals.context, size, cost });
  }
}
