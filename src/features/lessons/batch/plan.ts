import * as z from 'zod';
import { UsageError } from '../../../protocol/errors.ts';
import type { Lesson } from '../lesson.ts';

/** The `index`th of `count` parts of a run, from 1. */
export interface Shard {
  index: number;
  count: number;
}

export interface Plan {
  lessons: Lesson[];
  /** Each as `provider/model`. */
  models: string[];
  attempts: number;
  shard?: Shard;
  /** For each attempt's turn. */
  seconds: number;
}

export interface Attempt {
  lesson: Lesson;
  task: string;
  model: string;
  /** From 1. */
  number: number;
}

export const resultSchema = z.object({
  lessonId: z.string(),
  model: z.string(),
  attempt: z.number(),
  sessionId: z.string(),
  outcome: z.enum(['green', 'red', 'error']),
  note: z.string(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  /** US dollars; null when the price is unknown. */
  cost: z.number().nullable(),
  /** The model's turn, without setup and grading. */
  ms: z.number(),
});

export type Result = z.infer<typeof resultSchema>;

export function taskOf({ name, task, folder }: Lesson): string {
  if (task) return task;
  throw new UsageError(`The lesson "${name}" has no task to send to a model. Add one to ${folder}/lesson.md.`);
}

/** This shard's attempts. Every first attempt comes before any second, so a run cut short is still a fair sample. */
export function attemptsOf({ lessons, models, attempts, shard = { index: 1, count: 1 } }: Plan): Attempt[] {
  const rounds = Array.from({ length: attempts }, (_, round) =>
    lessons.flatMap((lesson) => models.map((model) => ({ lesson, task: taskOf(lesson), model, number: round + 1 }))),
  );
  return rounds.flat().filter((_, place) => place % shard.count === shard.index - 1);
}
