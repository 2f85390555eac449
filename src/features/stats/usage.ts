import type { Display } from '../../protocol/display.ts';
import { UsageError } from '../../protocol/errors.ts';
import type { Usage } from '../../protocol/events.ts';
import type { ProjectContext } from '../context.ts';

const DEFAULT_DAYS = 30;
const MAX_DAYS = 36_500;

export interface StatsOptions {
  /** Today counts as one. The default is 30. */
  days?: number;
  /** Every project's, and not only this one's. */
  all?: boolean;
}

/** One model's use on one day. */
export interface StatsRow {
  /** By the user's clock: 2026-01-31. */
  day: string;
  /** `provider/model`. */
  model: string;
  /** Includes `cached`. */
  input: number;
  output: number;
  cached: number;
  /** US dollars; null when the price is unknown. */
  cost: number | null;
}

export interface Stats {
  /** Oldest first. */
  rows: StatsRow[];
  /** The rows for people to read, with their totals. */
  table: Display;
}

export function addUsage({ db, id }: ProjectContext, model: string, { input, output, cached, cost }: Usage): void {
  db.run(
    `INSERT INTO usage VALUES (?, date('now', 'localtime'), ?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET input = input + excluded.input, output = output + excluded.output,
       cached = cached + excluded.cached, cost = coalesce(cost + excluded.cost, cost, excluded.cost)`,
    ...[id, model, input, output, cached, cost ?? null],
  );
}

function tableOf(rows: StatsRow[]): Display {
  const sum = (field: 'input' | 'output' | 'cached' | 'cost'): number =>
    rows.reduce((total, row) => total + (row[field] ?? 0), 0);
  const priced = rows.filter(({ cost }) => cost !== null).length;
  const total = {
    day: 'total',
    model: '',
    input: sum('input'),
    output: sum('output'),
    cached: sum('cached'),
    cost: priced ? sum('cost') : null,
  };
  const cells = (row: StatsRow): string[] => [
    row.day,
    row.model,
    row.input.toLocaleString('en-US'),
    `${Math.round((100 * row.cached) / (row.input || 1))}%`,
    row.output.toLocaleString('en-US'),
    row.cost === null
      ? 'unknown'
      : `${row === total && priced < rows.length ? 'at least ' : ''}$${row.cost.toFixed(row.cost && row.cost < 0.01 ? 4 : 2)}`,
  ];
  return {
    kind: 'table',
    header: ['day', 'model', 'input', 'cached', 'output', 'cost'],
    rows: [...rows, ...(rows.length > 1 ? [total] : [])].map(cells),
  };
}

export function statsOf({ db, id }: ProjectContext, { days = DEFAULT_DAYS, all }: StatsOptions = {}): Stats {
  if (!Number.isInteger(days) || days < 1) throw new UsageError('The days must be a whole number above 0.');
  const rows = db.all<StatsRow>(
    `SELECT day, model, sum(input) AS input, sum(output) AS output, sum(cached) AS cached, sum(cost) AS cost FROM usage
     WHERE day > date('now', 'localtime', ?) AND (? OR project = ?) GROUP BY day, model ORDER BY day, model`,
    ...[`-${Math.min(days, MAX_DAYS)} days`, Number(Boolean(all)), id],
  );
  return { rows, table: tableOf(rows) };
}
