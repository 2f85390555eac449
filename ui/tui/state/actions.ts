import {
  type Answer,
  CairnError,
  type CommandOutcome,
  messageOf,
  parseCommandLine,
  UnknownCommandError,
} from '../../../src/index.ts';
import type { Submission } from '../composer/draft.ts';
import type { OpenQuestion } from '../session/session-store.ts';
import type { SessionView } from '../session/session-view.ts';
import type { Controller } from './controller.ts';
import { LineOrder, type LineTask } from './line-order.ts';
import type { TerminalIntegration } from './terminal-integration.ts';

/** An exit status, or the wish to see the demo. */
export type Exit = number | 'demo';

/** The lines sent to one session. When one of them leads to another session, those after it follow. */
interface Lane {
  order: LineOrder;
  view: SessionView;
  /** A line from the queue is taking effect, at a moment that the user did not choose. */
  draining?: boolean;
}

const LEAVES_SESSION = ['new', 'fork', 'load', 'sessions', 'resume'];

/** Carries out what the user sends: a prompt, a slash command or a `!command`. */
export class Actions {
  private readonly lanes = new WeakMap<SessionView, Lane>();
  /** Takes every line while a command that leaves the session is passing one that keeps it busy. */
  private overtaking?: Lane;
  /** Whether the user has said no to the running command's last confirmation. */
  private declined = false;

  constructor(
    private readonly controller: Controller,
    private readonly integration: TerminalIntegration,
    readonly quit: (exit: Exit) => void,
  ) {
    controller.on('heard', (view, { type }) => {
      if (type === 'done' || type === 'operations') this.drain(view);
    });
  }

  /** Keeps a line for the end of the turn. False when nothing is running, so that there is nothing to wait for. */
  queue(submission: Submission): boolean {
    const { view } = this.controller;
    if (!view.state.turn) return false;
    view.update({ later: [...view.state.later, submission] });
    return true;
  }

  submit(submission: Submission): void {
    const { view, screen } = this.controller;
    view.transcript.toEnd();
    const name = parseCommandLine(submission.text)?.name ?? '';
    const command = screen.getState().commands.find((one) => one.name === name || one.aliases?.includes(name));
    const leaves = LEAVES_SESSION.includes(command?.name ?? name);
    if (command?.idleOnly && !leaves && this.queue(submission)) return;
    const overtakes = leaves && view.state.operations.some(({ activity }) => activity);
    if (overtakes) this.overtaking ??= { order: new LineOrder(), view };
    const lane = this.lane();
    this.send(lane, submission);
    if (overtakes)
      this.add(lane, async () => {
        this.overtaking = undefined;
      });
  }

  /** Holds whatever is sent until `work` has ended. Its failure is for its owner to report. */
  waitFor(work: Promise<unknown>): void {
    const lane = this.lane();
    lane.order.add(async () => {
      await Promise.allSettled([work]);
      this.moveOn(lane);
    });
  }

  /** Quits, but asks first if that would stop work in a session out of sight. */
  leave(): void {
    const { controller } = this;
    const titles = controller.behind.map(({ state }) => state.status.title);
    if (titles.length === 0) this.quit(0);
    else controller.open({ kind: 'quit', titles, onQuit: () => this.quit(0) });
  }

  answer({ id, question, operationId }: OpenQuestion, answer: Answer): void {
    if (operationId) this.declined = question.kind === 'confirm' && answer.choice === 'no';
    this.controller.session.send({ type: 'answer', id, answer });
  }

  /** Opens a copy of a session that another process has. */
  fork(id: string): void {
    const lane = { order: new LineOrder(), view: this.controller.view };
    this.add(lane, async () =>
      this.applyResult(lane, '', { session: this.controller.cairn.fork(id), notice: 'Working on a fork.' }, false),
    );
  }

  run(command: string): void {
    const { controller } = this;
    // Keys that arrive while a session loads are meant for it, and must not join the draft that stays behind.
    const loads = parseCommandLine(command)?.name === 'load' && controller.state.status.begun;
    const bringBack = loads ? controller.setDraftAside() : undefined;
    this.submit({ text: command, images: [] });
    if (bringBack) this.add(this.lane(), async () => bringBack());
  }

  /** Stops the user's own commands if any are running, else the turn. False when there was nothing to stop. */
  stop(): boolean {
    const { session, state } = this.controller;
    for (const { id } of state.operations) session.send({ type: 'cancel', id });
    if (state.operations.length === 0) session.send({ type: 'interrupt' });
    return state.turn !== undefined || state.operations.length > 0;
  }

  private send(lane: Lane, submission: Submission): void {
    const { text } = submission;
    const typedAhead = this.controller.draft.getState().isEmpty();
    if (text.startsWith('!'))
      this.add(lane, async () => lane.view.session.send({ type: 'shell', command: text.slice(1).trim() }));
    else if (parseCommandLine(text))
      this.add(lane, (letPromptsBy) =>
        this.command(lane, text.trim(), typedAhead, letPromptsBy).catch((error: unknown) =>
          this.keepIfMessage(lane, submission, error),
        ),
      );
    else lane.order.addPrompt(this.guarded(lane, () => this.prompt(lane, submission)));
  }

  /** "/health is broken" may be a message that starts with a path. A space before it says that it is. */
  private async keepIfMessage(lane: Lane, submission: Submission, error: unknown): Promise<void> {
    const { text, images } = submission;
    if (!(error instanceof UnknownCommandError)) throw error;
    if (!text.startsWith('/')) return this.prompt(lane, submission);
    if (!parseCommandLine(text)?.args) throw error;
    if (lane.view === this.controller.view) this.controller.draft.getState().put(text, images);
    else lane.view.returned.push([text, images]);
    throw new CairnError(`${error.message} To send this as a message, start it with a space.`);
  }

  /** Sends the first queued line if nothing is running, and so on until one starts a turn. */
  private drain(view: SessionView): void {
    if (view.state.later.length === 0) return;
    const lane = this.laneOf(view);
    this.add(lane, async () => {
      const [next, ...rest] = view.state.later;
      if (!next || lane.draining || view.state.turn || view.state.operations.length > 0) return;
      view.update({ later: rest });
      lane.draining = true;
      this.send(lane, next);
      this.add(lane, async () => {
        lane.draining = false;
        // After a queued `/new`, the rest is for the new session.
        const { later } = view.state;
        view.update({ later: [] });
        lane.view.update({ later: [...later, ...lane.view.state.later] });
        this.drain(lane.view);
      });
    });
  }

  private lane(): Lane {
    return this.overtaking ?? this.laneOf(this.controller.view);
  }

  private laneOf(view: SessionView): Lane {
    const lane = this.lanes.get(view) ?? { order: new LineOrder(), view };
    this.lanes.set(view, lane);
    return lane;
  }

  /** Hands a lane to the session that has come on screen. */
  private moveOn(lane: Lane): void {
    if (this.lanes.get(lane.view) === lane) this.lanes.delete(lane.view);
    lane.view = this.controller.view;
    if (!this.lanes.has(lane.view)) this.lanes.set(lane.view, lane);
  }

  private add(lane: Lane, task: LineTask): void {
    lane.order.add(this.guarded(lane, task));
  }

  private guarded(lane: Lane, task: LineTask): LineTask {
    const { controller } = this;
    return async (letPromptsBy) => {
      if (controller.closed) return;
      await controller
        .holding(lane.view, () => task(letPromptsBy))
        .catch((error: unknown) => controller.notice(messageOf(error), 'error', lane.view));
    };
  }

  private async prompt({ view }: Lane, submission: Submission): Promise<void> {
    const { controller } = this;
    // A question hides the queue, where the message would otherwise be seen.
    if (view === controller.view && view.state.question) controller.hint('Your message waits until you have answered');
    if (controller.ensureModel()) return controller.prompt(submission, view);
    controller.draft.getState().put(submission.text, submission.images);
  }

  /** With `typedAhead` the composer was empty, so whatever it holds by the end was typed for what comes next. */
  private async command(lane: Lane, line: string, typedAhead: boolean, letPromptsBy: () => void): Promise<void> {
    const { session } = lane.view;
    this.declined = false;
    // These take long and keep the session, so a prompt can wait in its queue, where the user sees it.
    const unsubscribe = session.subscribe((event) => {
      const long =
        event.type === 'operations' &&
        event.running.some(({ activity }) => activity === 'compacting' || activity === 'checking');
      if (long) letPromptsBy();
      // The user may be typing as a queued command asks.
      const { question } = lane.view.state;
      if (event.type === 'approval' && lane.draining && question)
        lane.view.update({ question: { ...question, unseen: true } });
    });
    const result = await session
      .command(line, { interactive: true, edit: (text) => this.integration.edit(text) })
      .catch((error: unknown): CommandOutcome => {
        // A command throws to go no further after a no, which is the user's choice and no failure.
        if (this.declined) return { notice: messageOf(error) };
        if (!(error instanceof Error && error.name === 'AbortError')) throw error;
        return { notice: 'Stopped.' };
      })
      .finally(unsubscribe);
    if (!this.controller.closed) await this.applyResult(lane, line, result, typedAhead);
  }

  private async applyResult(lane: Lane, line: string, result: CommandOutcome, typedAhead: boolean): Promise<void> {
    const { controller } = this;
    const { session, display, viewer, notice, choices, view } = result;
    if (session) {
      await controller.switchTo(session, typedAhead || !lane.view.state.status.begun);
      this.moveOn(lane);
    }
    // A command that ends out of sight leaves its answer in its own transcript, and opens nothing.
    const opens = Boolean(viewer || choices || view || result.review);
    const interrupts = opens && lane.draining && !controller.draft.getState().isEmpty();
    if (interrupts) controller.notice(`${line} was not opened, since you were typing.`, 'info', lane.view);
    const shown = lane.view === controller.view && !interrupts;
    if (display && viewer && shown) controller.open({ kind: 'viewer', title: viewer, display });
    else if (display) {
      // A notice or a turn below the answer must stay in sight.
      const fromTop = !notice && !result.input && lane.view.session.activity === 'idle';
      lane.view.transcript.show({ command: line, display }, { fromTop });
    }
    if (notice) controller.notice(notice, result.failed ? 'error' : 'info', lane.view);
    if (choices && shown) controller.open({ kind: 'choices', choices });
    if (view && shown) controller.open({ kind: view });
    if (result.draft && shown) controller.draft.getState().put(result.draft);
    else if (result.draft) lane.view.returned.push([result.draft]);
    if (result.review && shown)
      controller.open({ kind: 'review', scope: result.review, review: await lane.view.session.review() });
    if (result.copy) await this.integration.copy(result.copy);
    if (result.input) lane.view.session.send(result.input);
    if (result.quit) this.leave();
    // It may have changed the theme.
    this.integration.adapt();
  }
}
