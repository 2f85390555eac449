import { setTimeout as delay } from 'node:timers/promises';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import type { FeatureContext } from '../context.ts';
import { loadCopying, topOf } from '../copies/index.ts';
import type { Placement } from './placement.ts';
import type { WorktreeSettings } from './settings.ts';
import type { Worktree } from './worktree.ts';

const POLL_MS = 50;
const SETUP_LINES = 5;

export const loadWorktreeOperations = (): Promise<typeof import('./operations.ts')> => import('./operations.ts');

/** A worktree as one session sees it, from the first file copied to the session's end. */
export class SessionWorktree {
  readonly worktree: Worktree;
  /** Resolves once the project's own files are there, or copying has failed. */
  readonly files: Promise<void>;
  /** Resolves once its dependencies are there too, and its set-up has run. */
  private readonly filled: Promise<void>;
  private readonly stopper = new AbortController();
  private failure?: CairnError;
  private preamble?: string;

  constructor(
    private readonly context: FeatureContext<WorktreeSettings>,
    private readonly placement: Placement,
  ) {
    this.worktree = placement.worktree;
    let onFiles = (): void => {};
    this.files = new Promise((resolve) => {
      onFiles = resolve;
    });
    this.filled = (placement.fills ? this.fill(onFiles) : this.awaitFiller())
      .catch((error: unknown) => {
        this.failure = new CairnError(`Worktree ${this.worktree.name} could not be made: ${messageOf(error)}`);
      })
      .finally(onFiles);
  }

  get copying(): boolean {
    return !this.failure && this.worktree.record.stage === 'copying';
  }

  /** Throws what copying has run into so far. */
  check(): void {
    if (this.failure) throw this.failure;
  }

  async ready(signal: AbortSignal): Promise<void> {
    await new Promise<void>((resolve) => {
      if (signal.aborted) return resolve();
      const stop = (): void => resolve();
      signal.addEventListener('abort', stop);
      void this.filled.then(stop).then(() => signal.removeEventListener('abort', stop));
    });
    signal.throwIfAborted();
    this.check();
  }

  /** Waits until a command can run. Resolves to the shell text that makes it use the worktree's own code and packages. */
  async prepareCommand(signal: AbortSignal): Promise<string> {
    await this.ready(signal);
    return this.commandPrefix();
  }

  private async commandPrefix(): Promise<string> {
    const { project } = this.context;
    const { top, root, record } = this.worktree;
    const { preambleFor } = await loadCopying();
    this.preamble ??= preambleFor(
      project.env,
      { from: record.origin, to: top, source: topOf(project.cwd, project.env) },
      this.worktree.folder,
      root,
    );
    return this.preamble;
  }

  /** A worktree that was made for a session with nothing to come back to, and that holds no work, goes with it. */
  async close(): Promise<void> {
    const { project, session } = this.context;
    const { worktree, placement } = this;
    const unused = placement.fills && !session.saved;
    if (unused || !placement.fills || worktree.record.temporary) this.stopper.abort();
    await this.filled;
    try {
      if (!unused || worktree.record.temporary || worktree.users().length > 1) return;
      const { unappliedIn, removeWorktree } = await loadWorktreeOperations();
      if ((await unappliedIn(worktree, project)).length === 0) await removeWorktree(worktree, project, false);
    } finally {
      placement.leave();
    }
  }

  private async fill(onFiles: () => void): Promise<void> {
    const { fill } = await loadWorktreeOperations();
    const { project, statusChanged } = this.context;
    const warn = (text: string): void => this.context.emit({ type: 'notice', level: 'warning', text });
    await fill(this.worktree, { project, signal: this.stopper.signal, onFiles, warn, setUp: () => this.setUp(warn) });
    if (this.context.options.attended) statusChanged();
  }

  private async setUp(warn: (text: string) => void): Promise<void> {
    const command = this.context.project.settings.worktree?.setup;
    if (!command) return;
    const workspace = await this.context.workspaceAt(this.worktree.root);
    const { signal } = this.stopper;
    const { exitCode, output } = await workspace.run((await this.commandPrefix()) + command, { signal });
    signal.throwIfAborted();
    const end = output.trim().split('\n').slice(-SETUP_LINES).join('\n');
    if (exitCode !== 0)
      warn(`worktree.setup failed (exit ${exitCode ?? 'by a signal'}), so the worktree may not build.\n${end}`.trim());
  }

  private async awaitFiller(): Promise<void> {
    const { worktree } = this;
    for (; worktree.record.stage === 'copying'; worktree.reload()) {
      if (worktree.users().length < 2)
        throw new CairnError('the session that was copying it has stopped. Open it again.');
      await delay(POLL_MS, undefined, { signal: this.stopper.signal });
    }
  }
}
