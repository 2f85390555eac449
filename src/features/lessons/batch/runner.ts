import type { AgentEvent, DoneEvent, Totals } from '../../../protocol/events.ts';
import type { Input } from '../../../protocol/inputs.ts';
import type { SessionOptions } from '../../../protocol/options.ts';
import type { ProjectContext } from '../../context.ts';
import type { UndoParts } from '../../undo/index.ts';
import type { LessonParts } from '../binding.ts';

/** As much of a live session as an attempt drives. */
export interface AttemptSession {
  readonly features: { lessons: { parts: LessonParts }; undo: { parts: UndoParts } };
  readonly status: { totals: Totals };
  subscribe(listener: (event: AgentEvent) => void): () => void;
  send(input: Input): void;
  finish(input: Input): Promise<DoneEvent>;
  checkReady(): Promise<void>;
  close(): Promise<void>;
}

/** Where a batch's sessions come from. */
export interface Runner {
  project: ProjectContext;
  start(options: SessionOptions): AttemptSession;
  resume(id: string, options: SessionOptions): AttemptSession;
}
