import type { CommandResult } from '../../../src/protocol/command.ts';
import { parseCommandLine } from '../../../src/protocol/command-line.ts';
import { messageOf } from '../../../src/protocol/errors.ts';
import type { Answer, Question } from '../../../src/protocol/questions.ts';
import { runCommand } from '../../../src/runtime/commands/registry.ts';
import type { Submission } from '../composer/draft.ts';
import type { Controller } from './controller.ts';
import type { Progress } from './progress.ts';
import type { TerminalIntegration } from './terminal-integration.ts';

/** An exit status, or the wish to see the demo. */
export type Exit = number | 'demo';

/** Carries out what the user sends: a prompt, a slash command or a `!command`. */
export class Actions {
  private readonly running = new Set<AbortController>();
  private readonly shells = new Set<Promise<void>>();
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
    this.inOrder(() =>
      this.applyResult('', { conversation: this.controller.app.fork(id), notice: 'Working on a fork.' }),
    );
  }

  run(command: string): void {
    this.submit({ text: command, images: [] });
  }

  /** Stops the user's own commands if any are running, else the turn. False when there was nothing to stop. */
  stop(): boolean {
    const { conversation } = this.controller;
    const busy = this.running.size > 0 || conversation.activity !== 'idle';
    if (this.running.size > 0) for (const job of this.running) job.abort();
    else conversation.send({ type: 'interrupt' });
    return busy;
  }

  /** Stops the user's shell commands, so that their output is saved before the session closes. */
  async settle(): Promise<void> {
    for (const job of this.running) job.abort();
    await Promise.allSettled(this.shells);
  }

  private inOrder(task: () => Promise<void>): void {
    this.last = this.last.then(task).catch(this.controller.report);
  }

  private async perform(submission: Submission): Promise<void> {
    const { controller } = this;
    const { text, images } = submission;
    if (text.startsWith('!')) return this.shell(text.slice(1).trim());
    if (parseCommandLine(text)) return this.command(text.trim());
    if (controller.ensureModel()) return controller.prompt(submission);
    controller.draft.getState().put(text, images);
  }

  private shell(command: string): void {
    const { conversation, report } = this.controller;
    const done = this.job('Running', (signal) => conversation.runShell(command, signal)).catch(report);
    this.shells.add(done);
    void done.then(() => this.shells.delete(done));
  }

  private async command(line: string): Promise<void> {
    const { controller, integration } = this;
    const { app, conversation } = controller;
    let declined = false;
    const ask = async (question: Question): Promise<Answer> => {
      const answer = await controller.ask(question);
      declined = question.kind === 'confirm' && answer.choice === 'no';
      return answer;
    };
    const result = await this.job(`Running ${line.split(/\s/, 1)}`, (signal) =>
      runCommand(line, {
        app,
        conversation,
        signal,
        interactive: true,
        ask,
        edit: (text) => integration.edit(text),
      }).catch((error: unknown): CommandResult => {
        // A command throws to go no further after a no, which is the user's choice and no failure.
        if (declined) return { notice: messageOf(error) };
        if (!signal.aborted) throw error;
        return { notice: 'Stopped.' };
      }),
    );
    await this.applyResult(line, result);
  }

  private async applyResult(line: string, result: CommandResult): Promise<void> {
    const { controller } = this;
    const { conversation, display, viewer, notice, choices, view } = result;
    if (conversation) {
      await this.settle();
      await controller.switchTo(conversation);
    }
    if (display && viewer) controller.open({ kind: 'viewer', title: viewer, display });
    else if (display) {
      // A notice or a turn below the answer must stay in sight.
      const fromTop = !notice && !result.input && controller.conversation.activity === 'idle';
      controller.transcript.show({ command: line, display }, { fromTop });
    }
    if (notice) controller.notice(notice, result.failed ? 'error' : 'info');
    if (choices) controller.open({ kind: 'choices', choices });
    if (view) controller.open({ kind: view });
    if (result.draft) controller.draft.getState().put(result.draft);
    if (result.copy) await this.integration.copy(result.copy);
    if (result.input) controller.conversation.send(result.input);
    if (result.quit) this.quit(0);
    controller.refresh();
  }

  /** Shows a task in the activity rule for as long as it takes, and lets it be stopped. */
  private async job<Result>(label: string, task: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const { store } = this.controller;
    const stopper = new AbortController();
    const shown: Progress = { label, since: Date.now() };
    this.running.add(stopper);
    store.setState(({ jobs }) => ({ jobs: [...jobs, shown] }));
    try {
      return await task(stopper.signal);
    } finally {
      this.running.delete(stopper);
      store.setState(({ jobs }) => ({ jobs: jobs.filter((job) => job !== shown) }));
    }
  }
}
