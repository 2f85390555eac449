import type { AgentEvent } from '../../../protocol/events.ts';

/** Follows a turn, to tell a provider that failed from a model that used up its time. Times are in milliseconds. */
export class ProviderWatch {
  /** It has said something, and no retry has begun since. */
  private answering = false;
  /** Absent while no request is open. */
  private silentSince?: number;

  hear(event: AgentEvent, now: number): void {
    if (event.type === 'state') this.silentSince = event.state === 'streaming' ? now : undefined;
    else if (event.type === 'retry') this.answering = false;
    else if (event.type === 'usage') this.answering = true;
    else if (event.type === 'text' || event.type === 'reasoning') {
      this.answering = true;
      this.silentSince = now;
    }
  }

  /** Any turn can run out of time during a request, so silence counts only once it has taken half of the limit. */
  isToBlame(now: number, limit: number): boolean {
    return !this.answering || now - (this.silentSince ?? now) > limit / 2;
  }
}
