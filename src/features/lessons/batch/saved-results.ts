import { createHash } from 'node:crypto';
import * as z from 'zod';
import { parseJson } from '../../../protocol/json.ts';
import type { SessionOptions } from '../../../protocol/options.ts';
import type { ProjectContext } from '../../context.ts';
import { type Attempt, type Plan, type Result, resultSchema } from './plan.ts';

/** `interrupted` takes up only a run that did not end; `always` also one that did, and tries its errors again. */
export type Resumption = 'never' | 'interrupted' | 'always';

const stateSchema = z.object({ ended: z.boolean(), results: z.array(resultSchema) });

const nameOf = (lesson: string, model: string, number: number): string => JSON.stringify([lesson, model, number]);

/** The finished attempts of a run, saved as each one ends. The same plan and options make the same run. */
export class SavedResults {
  private readonly project: ProjectContext;
  private readonly key: string;
  private readonly results = new Map<string, Result>();

  constructor(project: ProjectContext, plan: Plan, options: SessionOptions, resumption: Resumption) {
    const identity = [project.id, plan, options];
    this.project = project;
    this.key = `batch:${createHash('sha256').update(JSON.stringify(identity)).digest('hex')}`;
    const saved = stateSchema.safeParse(parseJson(project.keyValues.get(this.key) ?? '')).data;
    if (!saved || resumption === 'never' || (saved.ended && resumption !== 'always')) return;
    for (const result of saved.results) if (resumption !== 'always' || result.outcome !== 'error') this.keep(result);
  }

  resultOf({ lesson, model, number }: Attempt): Result | undefined {
    return this.results.get(nameOf(lesson.name, model, number));
  }

  add(result: Result): void {
    this.keep(result);
    this.save(false);
  }

  save(ended: boolean): void {
    this.project.keyValues.set(this.key, JSON.stringify({ ended, results: [...this.results.values()] }));
  }

  private keep(result: Result): void {
    this.results.set(nameOf(result.lessonId, result.model, result.attempt), result);
  }
}
