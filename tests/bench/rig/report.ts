/** A figure. It must not exceed `limit`, nor `ratio` times the peer's figure, where those are given. */
export interface Row {
  name: string;
  value: number;
  unit: string;
  limit?: number;
  peer?: number;
  ratio?: number;
  /** Only shown: no target rests on it. */
  codex?: number;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function missed({ value, limit = Infinity, peer, ratio }: Row): boolean {
  return !(value <= limit) || Boolean(peer && ratio && value > peer * ratio);
}

const figure = (value: number, unit: string): string =>
  `${value.toLocaleString('en', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 })} ${unit}`;

function target(row: Row): string {
  const { unit, limit, ratio } = row;
  const text = ratio ? `≤ ${ratio} × pi` : limit === undefined ? '' : `≤ ${figure(limit, unit)}`;
  return missed(row) ? `${text} **missed**` : text;
}

function markdown(head: string[], lines: string[][]): string {
  if (lines.length === 0) return '';
  return [head, head.map(() => '---'), ...lines].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** Markdown: one table of the figures that the peer has too, and one of the rest. */
export function table(rows: Row[]): string {
  const own = (row: Row): string[] => [row.name, figure(row.value, row.unit)];
  const withCodex = rows.some((row) => row.codex);
  const codex = (row: Row): string[] => (withCodex ? [row.codex ? figure(row.codex, row.unit) : ''] : []);
  const compared = rows
    .filter((row) => row.peer)
    .map((row) => [
      ...own(row),
      ...codex(row),
      figure(row.peer, row.unit),
      (row.value / row.peer).toFixed(2),
      target(row),
    ]);
  const head = ['', 'Cairn', ...(withCodex ? ['Codex'] : []), 'pi', '× pi', 'Target'];
  const alone = rows.filter((row) => !row.peer).map((row) => [...own(row), target(row)]);
  return [markdown(head, compared), markdown(['', 'Cairn', 'Target'], alone)].filter(Boolean).join('\n\n');
}
