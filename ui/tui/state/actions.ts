import { type Answer, type CommandOutcome, messageOf, parseCommandLine } from '../../../src/index.ts';
import type { Submission } from '../composer/draft.ts';
import type { OpenQuestion } from '../session/session-store.ts';
import type { Controller } from './controller.ts';
import { LineOrder, type LineTask } from './line-order.ts';
import type { TerminalIntegration } from './terminal-integration.ts';

/** An exit status, or the wish to see the demo. */
export type Exit = number | 'demo';

/** Carries out what the user sends: a prompt, a slash command or a `!command`. */
export class Actions {
  private readonly order = new LineOrder();
  /** Whether the user has said no to the running command's last confirmation. */
  private declined = false;

  constructor(
    private readonly controller: Controller,
    private readonly integration: TerminalIntegration,
    readonly quit: (exit: Exit) => void,
  ) {}

  submit(submission: Submission): void {
    this.controller.transcript.toEnd();
    const { text } = submission;
    if (text.startsWith('!'))
      this.order.add(
        this.guarded(async () => this.controller.session.send({ type: 'shell', command: text.slice(1).trim() })),
      );
    else if (parseCommandLine(text))
      this.order.add(this.guarded((letPromptsBy) => this.command(text.trim(), letPromptsBy)));
    else this.order.addPrompt(this.guarded(() => this.prompt(submission)));
  }

  /** Holds whatever is sent until `work` has ended. Its failure is for its owner to report. */
  waitFor(work: Promise<unknown>): void {
    this.order.add(async () => {
      await Promise.allSettled([work]);
    });
  }

  answer({ id, question, operationId }: OpenQuestion, answer: Answer): void {
    if (operationId) this.declined = question.kind === 'confirm' && answer.choice === 'no';
    this.controller.session.send({ type: 'answer', id, answer });
  }

  /** Opens a copy of a session that another process has. */
  fork(id: string): void {
    this.order.add(
      this.guarded(async () =>
        this.applyResult('', { session: this.controller.cairn.fork(id), notice: 'Working on a fork.' }),
      ),
    );
  }

  run(command: string): void {
    this.submit({ text: command, images: [] });
  }

  /** Stops the user's own commands if any are running, else the turn. False when there was nothing to stop. */
  stop(): boolean {
    const { session, state } = this.controller;
    for (const { id } of state.operations) session.send({ type: 'cancel', id });
    if (state.operations.length === 0) session.send({ type: 'interrupt' });
    return state.turn !== undefined || state.operations.length > 0;
  }

  private guarded(task: LineTask): LineTask {
    return async (letPromptsBy) => {
      if (!this.controller.closed) await task(letPromptsBy).catch(this.controller.report);
    };
  }

  private async prompt(submission: Submission): Promise<void> {
    const { controller } = this;
    if (controller.ensureModel()) return controller.prompt(submission);
    controller.draft.getState().put(submission.text, submission.images);
  }

  private async command(line: string, letPromptsBy: () => void): Promise<void> {
    const { session } = this.controller;
    this.declined = false;
    // These take long and keep the session, so a prompt can wait in its queue, where the user sees it.
    const unsubscribe = session.subscribe((event) => {
      const long =
        event.type === 'operations' &&
        event.running.some(({ activity }) => activity === 'compacting' || activity === 'checking');
      if (long) letPromptsBy();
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
    if (!this.controller.closed) await this.applyResult(line, result);
  }

  private async applyResult(line: string, result: CommandOutcome): Promise<void> {
    const { controller } = this;
    const { session, display, viewer, notice, choices, view } = result;
    if (session) await controller.switchTo(session);
    if (display && viewer) controller.open({ kind: 'viewer', title: viewer, display });
    else if (display) {
      // A notice or a turn below the answer must stay in sight.
      const fromTop = !notice && !result.input && controller.session.activity === 'idle';
      controller.transcript.show({ command: line, display }, { fromTop });
    }
    if (notice) controller.notice(notice, result.failed ? 'error' : 'info');
    if (choices) controller.open({ kind: 'choices', choices });
    if (view) controller.open({ kind: view });
    if (result.draft) controller.draft.getState().put(result.draft);
    if (result.copy) await this.integration.copy(result.copy);
    if (result.input) controller.session.send(result.input);
    if (result.quit) this.quit(0);
    // It may have changed the theme.
    this.integration.adapt();
  }
}
