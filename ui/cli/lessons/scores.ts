import type { LessonResult, LessonScore } from '../../../src/index.ts';
import { type Alignment, fitWidths, layOutRow, naturalWidths } from '../../text/columns.ts';
import { formatCost, formatDuration, formatTokens } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';

const BAR_CELLS = 10;
const NARROWEST_COLUMN = 8;

export function bar(share: number, cells: number, theme: Theme): string {
  const full = Math.round(share * cells);
  return theme.accent('█'.repeat(full)) + theme.faint('░'.repeat(cells - full));
}

export function mark(outcome: LessonResult['outcome'], theme: Theme): string {
  return { green: theme.success('✓'), red: theme.error('✗'), error: theme.warning('!') }[outcome];
}

const percent = (share: number): string => `${Math.round(share * 100)}%`;
const known = (value: number | undefined, format: (value: number) => string): string =>
  value === undefined ? '–' : format(value);

function table([header = [], ...rows]: string[][], alignments: Alignment[], width: number, theme: Theme): string[] {
  const natural = naturalWidths([header, ...rows]);
  const widths = fitWidths(natural, width, NARROWEST_COLUMN) ?? natural;
  return [header.map(theme.muted), ...rows].flatMap((row) => layOutRow(row, widths, alignments));
}

function scoreTable(scores: LessonScore[], k: number, width: number, theme: Theme): string[] {
  const columns: Array<[title: string, cell: (score: LessonScore) => string] | false> = [
    ['model', ({ model }) => sanitizeLine(model)],
    ['pass rate', ({ passRate }) => `${bar(passRate ?? 0, BAR_CELLS, theme)} ${known(passRate, percent).padStart(4)}`],
    ['95%', ({ interval }) => interval?.map((share) => Math.round(share * 100)).join('–') ?? '–'],
    ['green', ({ green, graded }) => `${green}/${graded}`],
    [`pass@${k}`, ({ passAtK }) => known(passAtK, percent)],
    scores.some(({ errors }) => errors > 0) && [
      'errors',
      ({ errors }) => (errors ? theme.warning(String(errors)) : '0'),
    ],
    ['tokens', ({ tokens }) => known(tokens, formatTokens)],
    ['cost', ({ cost }) => known(cost, formatCost)],
    ['time', ({ ms }) => known(ms, formatDuration)],
  ];
  const shown = columns.filter((column) => column !== false);
  const rows = [shown.map(([title]) => title), ...scores.map((score) => shown.map(([, cell]) => cell(score)))];
  return table(
    rows,
    shown.map((_, column) => (column < 2 ? 'left' : 'right')),
    width,
    theme,
  );
}

/** A table of the models, best first, under one of each lesson's attempts when there are several lessons. */
export function scoreLines(
  results: LessonResult[],
  scores: LessonScore[],
  k: number,
  width: number,
  theme: Theme,
): string[] {
  const models = scores.map(({ model }) => model);
  const lessons = [...new Set(results.map(({ lessonId }) => lessonId))];
  const marks = (lesson: string, model: string): string =>
    results
      .flatMap((result) => (result.lessonId === lesson && result.model === model ? mark(result.outcome, theme) : []))
      .join('');
  const grid = lessons.map((lesson) => [sanitizeLine(lesson), ...models.map((model) => marks(lesson, model))]);
  const errors = scores.some((score) => score.errors > 0) ? ' Errors count in no rate or mean.' : '';
  return [
    ...(lessons.length > 1 ? [...table([['lesson', ...models.map(sanitizeLine)], ...grid], [], width, theme), ''] : []),
    ...scoreTable(scores, k, width, theme),
    '',
    theme.muted(`Tokens, cost and time are for a mean attempt.${errors}`),
  ];
}
