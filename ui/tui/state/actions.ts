import type { CommandOutcome } from '../../../src/index.ts';
import { parseCommandLine } from '../../../src/protocol/command.ts';
import { messageOf } from '../../../src/protocol/errors.ts';
import type { Answer, Question } from '../../../src/protocol/questions.ts';
import { LiveSession } from '../../../src/runtime/session.ts';
import type { Submission } from '../composer/draft.ts';
import type { Controller } from './controller.ts';
import type { TerminalIntegration } from './terminal-integration.ts';

/** An exit status, or the wish to see the demo. */
export type Exit = number | 'demo';

/** Carries out what the user sends: a prompt, a slash command or a `!command`. */
export class Actions {
  /** Lines take effect in the order they were sent, so a prompt typed right after `/new` goes to the new session. */
  private last: Promise<void> = Promise.resolve();

  constructor(
    private readonly controller: Controller,
    private readonly integration: TerminalIntegration,
    readonly quit: (exit: Exit) => void,
  ) {}

  submit(submission: Submission): void {
    this.controller.transcript.toEnd();
    this.inOrder(() => this.perform(submission));
  }

  /** Opens a copy of a session that another process has. */
  fork(id: string): void {
    this.inOrder(() => this.applyResult('', { session: this.controller.cairn.fork(id), notice: 'Working on a fork.' }));
  }

  run(command: string): void {
    this.submit({ text: command, images: [] });
  }

  /** Stops the user's own commands if any are running, else the turn. False when there was nothing to stop. */
  stop(): boolean {
    const { session } = this.controller;
    const { operations, turnRunning } = session.agent;
    for (const { id } of operations) session.send({ type: 'cancel', id });
    if (operations.length === 0) session.send({ type: 'interrupt' });
    return turnRunning || operations.length > 0;
  }

  private inOrder(task: () => Promise<void>): void {
    this.last = this.last.then(task).catch(this.controller.report);
  }

  private async perform(submission: Submission): Promise<void> {
    const { controller } = this;
    const { text, images } = submission;
    if (text.startsWith('!')) return controller.session.send({ type: 'shell', command: text.slice(1).trim() });
    if (parseCommandLine(text)) return this.command(text.trim());
    if (controller.ensureModel()) return controller.prompt(submission);
    controller.draft.getState().put(text, images);
  }

  private async command(line: string): Promise<void> {
    const { controller, integration } = this;
    const { session } = controller;
    let declined = false;
    const ask = async (question: Question): Promise<Answer> => {
      const answer = await controller.ask(question);
      declined = question.kind === 'confirm' && answer.choice === 'no';
      return answer;
    };
    const result = await session
      .command(line, { interactive: true, answer: ask, edit: (text) => integration.edit(text) })
      .catch((error: unknown): CommandOutcome => {
        // A command throws to go no further after a no, which is the user's choice and no failure.
        if (declined) return { notice: messageOf(error) };
        if (!(error instanceof Error && error.name === 'AbortError')) throw error;
        return { notice: 'Stopped.' };
      });
    await this.applyResult(line, result);
  }

  private async applyResult(line: string, result: CommandOutcome): Promise<void> {
    const { controller } = this;
    const { session, display, viewer, notice, choices, view } = result;
    if (session instanceof LiveSession) await controller.switchTo(session);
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
    controller.refresh();
  }

  /** Shows a task in the activity rule for as long as it takes, and lets it be stopped. */
}
