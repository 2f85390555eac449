import { percent } from '../../protocol/wording.ts';
import type { Chart } from './document.ts';
import { escapeHtml } from './html-text.ts';

const SHARES = [0, 0.25, 0.5, 0.75, 1];
const SVG = { width: 760, left: 64, right: 730, top: 20, bottom: 300, legend: 372, legendRow: 24, radius: 9 };
const TEXT = { columns: 61, rows: 13, margin: 6 };

/** A round number at or past every point, whose quarters are round too. */
function extent({ points }: Chart): number {
  const most = Math.max(...points.map(({ x }) => x)) || 1;
  const unit = 10 ** Math.floor(Math.log10(most));
  return unit * ([1, 2, 4, 6, 8].find((multiple) => unit * multiple >= most) ?? 10);
}

const legendOf = ({ x }: Chart, point: Chart['points'][number]): string =>
  `${point.label}: ${percent(point.y)} (${percent(point.low)} to ${percent(point.high)}) at ${x.format(point.x)}`;

/** Points are numbered, and named below, so that close ones cannot cover each other's names. */
export function chartSvg(chart: Chart): string {
  const { width, left, right, top, bottom, legend, legendRow, radius } = SVG;
  const most = extent(chart);
  const across = (share: number): number => Math.round(left + share * (right - left));
  const up = (share: number): number => Math.round(bottom - share * (bottom - top));
  const label = (x: number, y: number, text: string, anchor: string, style = 'muted'): string =>
    `<text class="${style}" x="${x}" y="${y}" text-anchor="${anchor}" dy=".35em">${escapeHtml(text)}</text>`;
  const dot = (x: number, y: number, index: number): string =>
    `<circle cx="${x}" cy="${y}" r="${radius}"/>${label(x, y, String(index + 1), 'middle', 'number')}`;
  const parts = [
    ...SHARES.flatMap((share) => [
      `<path class="grid" d="M${left} ${up(share)}H${right}"/>`,
      label(left - 14, up(share), percent(share), 'end'),
      label(across(share), bottom + 22, chart.x.format(share * most), 'middle'),
    ]),
    label(across(0.5), bottom + 44, chart.x.title, 'middle'),
    `<g transform="translate(8 ${up(0.5)}) rotate(-90)">${label(0, 0, chart.y.title, 'middle')}</g>`,
    ...chart.points.map(
      ({ x, low, high }) => `<path class="range" d="M${across(x / most) - 5} ${up(low)}h10m-5 0V${up(high)}m-5 0h10"/>`,
    ),
    ...chart.points.flatMap((point, index) => [
      dot(across(point.x / most), up(point.y), index),
      dot(left, legend + index * legendRow, index),
      label(left + 18, legend + index * legendRow, legendOf(chart, point), 'start', 'name'),
    ]),
  ];
  const height = legend + chart.points.length * legendRow;
  const title = escapeHtml(`${chart.y.title} against ${chart.x.title}`);
  return `<svg viewBox="0 0 ${width} ${height}" role="img" aria-label="${title}">\n${parts.join('\n')}\n</svg>`;
}

/** The same in characters, since Markdown has no picture that every viewer shows. */
export function chartText(chart: Chart): string {
  const { columns, rows, margin } = TEXT;
  const most = extent(chart);
  const rowOf = (share: number): number => Math.round((1 - share) * (rows - 1));
  const columnOf = (value: number): number => Math.round((value / most) * (columns - 1));
  const markOf = (index: number): string => (index + 1).toString(36);
  const cell = (row: number, column: number): string => {
    const near = [...chart.points.entries()].filter(([, { x }]) => columnOf(x) === column);
    const [first, second] = near.filter(([, { y }]) => rowOf(y) === row);
    if (first) return second ? '*' : markOf(first[0]);
    return near.some(([, { low, high }]) => rowOf(high) <= row && row <= rowOf(low)) ? '┊' : ' ';
  };
  const plot = Array.from({ length: rows }, (_, row) => {
    const share = SHARES.find((tick) => rowOf(tick) === row);
    const axis = share === undefined ? '│' : `${percent(share)} ┤`;
    return (
      axis.padStart(margin) + Array.from({ length: columns }, (_, column) => cell(row, column)).join('')
    ).trimEnd();
  });
  const ticks = SHARES.map((share) => chart.x.format(share * most).padEnd((columns - 1) / (SHARES.length - 1)));
  return [
    chart.y.title,
    ...plot,
    '└'.padStart(margin) + '─'.repeat(columns),
    (' '.repeat(margin) + ticks.join('')).trimEnd(),
    ' '.repeat(margin) + chart.x.title,
    '',
    ...chart.points.map((point, index) => `${markOf(index)}  ${legendOf(chart, point)}`),
  ].join('\n');
}
