import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';

const resultSchema = z.object({
  agent: z.string(),
  task: z.string(),
  passed: z.boolean(),
  ended: z.string(),
  steps: z.number(),
  input: z.number(),
  output: z.number(),
  seconds: z.number(),
});
const savedSchema = z.object({ conditions: z.unknown(), results: z.array(resultSchema) });

export type Result = z.infer<typeof resultSchema>;

/** The runs already made in `out`. Those made under other conditions cannot share a table with new ones. */
export function loadResults(out: string, conditions: object): Result[] {
  const file = path.join(out, 'results.json');
  if (!fs.existsSync(file)) return [];
  const saved = savedSchema.parse(JSON.parse(fs.readFileSync(file, 'utf8')));
  if (isDeepStrictEqual(saved.conditions, conditions)) return saved.results;
  throw new Error(`${file} was made with ${JSON.stringify(saved.conditions)}. Use those, or another --out.`);
}

export function saveResults(out: string, conditions: object, results: Result[]): void {
  fs.writeFileSync(path.join(out, 'results.json'), JSON.stringify({ conditions, results }, null, 2));
  fs.writeFileSync(path.join(out, 'results.md'), tables(results));
}

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`).join('');
}

/** Each agent's pass rate and mean run, then each task's outcomes. */
export function tables(results: Result[]): string {
  const agents = [...new Set(results.map(({ agent }) => agent))];
  const summary = agents.map((agent) => {
    const runs = results.filter((result) => result.agent === agent);
    const mean = (field: 'steps' | 'input' | 'output', digits = 0): string =>
      (runs.reduce((sum, run) => sum + run[field], 0) / runs.length).toFixed(digits);
    const passed = `${runs.filter((run) => run.passed).length} of ${runs.length}`;
    return [agent, passed, mean('steps', 1), mean('input'), mean('output')];
  });
  const outcome = (task: string, agent: string): string => {
    const run = results.find((result) => result.task === task && result.agent === agent);
    return run ? `${run.passed ? 'pass' : 'fail'} (${run.steps}, ${run.ended})` : '';
  };
  const tasks = [...new Set(results.map(({ task }) => task))].sort();
  const outcomes = tasks.map((task) => [task, ...agents.map((agent) => outcome(task, agent))]);
  return [
    table(['Agent', 'Passed', 'Mean steps', 'Mean tokens in', 'Mean tokens out'], summary),
    table(['Task (steps, end)', ...agents], outcomes),
  ].join('\n');
}
