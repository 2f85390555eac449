import * as z from 'zod';
import type { Outcome, OutcomeSource } from '../../store/session-info.ts';
import type { FeatureContext } from '../context.ts';
import type { Copies } from '../copies/index.ts';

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
  copies: Copies;
  binding(): Binding | undefined;
  /** Undefined leaves the session with no lesson. */
  bind(binding: Binding | undefined): void;
  label(outcome: Outcome, source: OutcomeSource, note?: string): void;
}
