import * as z from 'zod';
import type { Outcome, OutcomeSource } from '../../store/session-info.ts';
import type { FeatureContext } from '../context.ts';

export const bindingSchema = z.object({
  name: z.string(),
  prompt: z.string(),
  folder: z.string(),
  /** The session has changed the lesson's own files since it was bound. */
  altered: z.boolean().optional(),
});

export type Binding = z.infer<typeof bindingSchema>;

/** What lessons do to one session. */
export interface LessonParts {
  context: FeatureContext;
  binding(): Binding | undefined;
  /** Undefined leaves the session with no lesson. */
  bind(binding: Binding | undefined): void;
  label(outcome: Outcome, source: OutcomeSource, note?: string): void;
}

/** What a shell exits with when it could not start the program. */
export const NOT_STARTED = [126, 127];
