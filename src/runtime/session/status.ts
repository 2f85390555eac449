import { currentBranch, findRepository } from '../../platform/git/repository.ts';
import type { AgentEvent, SessionStatus } from '../../protocol/events.ts';
import type { Model } from '../../protocol/model.ts';

/** The events after which the status may differ. */
const CAUSES = new Set<AgentEvent['type']>(['user', 'mode', 'usage', 'tool_result', 'compacted', 'operations', 'done']);

export interface StatusSources {
  /** All but what is looked up here. */
  read(): Omit<SessionStatus, 'branch' | 'provider' | 'model' | 'window'>;
  model(): Model | undefined;
  onlyReads(tool: string): boolean;
  emit(event: AgentEvent): void;
}

/** A session's status, and the `status` events that carry it. */
export class StatusFeed {
  private readonly sources: StatusSources;
  private window?: { model: Model; tokens: number };
  /** As it was last read from git's files. */
  private head?: Pick<SessionStatus, 'branch'>;
  private published?: string;
  private scheduled = false;
  private closed = false;

  constructor(sources: StatusSources) {
    this.sources = sources;
  }

  get current(): SessionStatus {
    this.head = undefined;
    return this.read();
  }

  publish(): void {
    if (!this.closed) this.emit(this.current);
  }

  /** For a session that someone watches: follows an event that changed the status with the new one. */
  follow(event: AgentEvent): void {
    if (!CAUSES.has(event.type)) return;
    const switchesNoBranch =
      event.type === 'usage' || (event.type === 'tool_result' && this.sources.onlyReads(event.name));
    if (!switchesNoBranch) this.head = undefined;
    this.refresh();
  }

  /** It waits until every listener has heard the cause. */
  refresh(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    queueMicrotask(() => {
      this.scheduled = false;
      if (this.closed) return;
      const status = this.read();
      if (JSON.stringify(status) !== this.published) this.emit(status);
      // Finding the window can load a large table, which an unused session has no need of.
      if (status.totals.context > 0) void this.findWindow();
    });
  }

  close(): void {
    this.closed = true;
  }

  private read(): SessionStatus {
    const own = this.sources.read();
    const model = this.sources.model();
    if (!this.head) {
      const repository = findRepository(own.folder);
      this.head = { branch: repository && currentBranch(repository) };
    }
    return {
      ...own,
      ...this.head,
      provider: model?.provider,
      model: model?.id,
      window: this.window && this.window.model === model ? this.window.tokens : undefined,
    };
  }

  private emit(status: SessionStatus): void {
    this.published = JSON.stringify(status);
    this.sources.emit({ type: 'status', status });
  }

  private async findWindow(): Promise<void> {
    const model = this.sources.model();
    const tokens = await model?.contextWindow().catch(() => undefined);
    if (!model || !tokens || (this.window?.model === model && this.window.tokens === tokens)) return;
    this.window = { model, tokens };
    this.publish();
  }
}
