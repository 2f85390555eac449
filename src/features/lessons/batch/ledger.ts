import { createHash } from 'node:crypto';
import * as z from 'zod';
import { parseJson } from '../../../protocol/json.ts';
import type { RunOptions } from '../../../runtime/options.ts';
import type { Host } from '../../../runtime/project.ts';
import { type Attempt, type Plan, type Result, resultSchema } from './plan.ts';

/** `interrupted` takes up only a run that did not end; `always` also one that did, and tries its errors again. */
export type Resumption = 'never' | 'interrupted' | 'always';

const stateSchema = z.object({ ended: z.boolean(), results: z.array(resultSchema) });

const nameOf = (lesson: string, model: string, number: number): string => JSON.stringify([lesson, model, number]);

/** The finished attempts of a run, saved as each one ends. The same plan and options make the same run. */
export class Ledger {
  private readonly host: Host;
  private readonly key: string;
  private readonly results = new Map<string, Result>();

  constructor(host: Host, plan: Plan, options: RunOptions, resumption: Resumption) {
    const identity = [host.project.id, plan, options];
    this.host = host;
    this.key = `batch:${createHash('sha256').update(JSON.stringify(identity)).digest('hex')}`;
    const saved = stateSchema.safeParse(parseJson(host.keyValues.get(this.key) ?? '')).data;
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
    this.host.keyValues.set(this.key, JSON.stringify({ ended, results: [...this.results.values()] }));
  }

  private keep(result: Result): void {
    this.results.set(nameOf(result.lessonId, result.model, result.attempt), result);
  }
}
