import { exportMask } from '../../../config/secret-patterns.ts';
import { diffBlocks } from '../../../platform/document/diff-blocks.ts';
import type { Block, Chart } from '../../../platform/document/document.ts';
import { type DocumentFormat, renderDocument } from '../../../platform/document/render.ts';
import { percent, plural } from '../../../protocol/wording.ts';
import type { ProjectContext } from '../../context.ts';
import { type Lesson, loadLessons } from '../lesson.ts';
import { warningsOf } from '../warnings.ts';
import { evidenceOf } from './evidence.ts';
import type { Result } from './plan.ts';
import { type Score, scoresOf } from './scores.ts';

export interface ReportOptions {
  format: DocumentFormat;
  /** Of pass@k; 1 unless given. */
  k?: number;
  /** The run was interrupted, so some attempts are missing. */
  partial?: boolean;
}

const MARKS = { green: '✓', red: '✗', error: '!' } as const;
const TONES = { green: 'good', red: 'bad', error: 'warning' } as const;

const dollars = (amount: number): string =>
  `$${amount > 0 && amount < 0.1 ? Number(amount.toPrecision(2)) : amount.toFixed(2)}`;
const tokens = (count: number): string => Math.round(count).toLocaleString('en');
const seconds = (ms: number): string => `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
const known = (value: number | undefined, format: (value: number) => string): string =>
  value === undefined ? '–' : format(value);
const aside = (text: string): Block => ({ kind: 'text', tone: 'muted', text });
const warning = (text: string): Block => ({ kind: 'text', tone: 'warning', text: `⚠ ${text}` });
const heading = (level: 2 | 3, text: string): Block => ({ kind: 'heading', level, text });

function scoreTable(scores: Score[], k: number): Block {
  const columns: Array<[title: string, cell: (score: Score) => string]> = [
    ['Model', ({ model }) => model],
    ['Pass rate', ({ passRate }) => known(passRate, percent)],
    ['95% interval', ({ interval }) => interval?.map(percent).join(' to ') ?? '–'],
    ['Green', ({ green, graded }) => `${green}/${graded}`],
    [`pass@${k}`, ({ passAtK }) => known(passAtK, percent)],
    ['Errors', ({ errors }) => String(errors)],
    ['Tokens', (score) => known(score.tokens, tokens)],
    ['Cost', ({ cost }) => known(cost, dollars)],
    ['Time', ({ ms }) => known(ms, seconds)],
  ];
  const rows = scores.map((score) => columns.map(([, cell]) => cell(score)));
  return { kind: 'table', header: columns.map(([title]) => title), rows, labels: 1 };
}

/** Against tokens when no price is known. */
function chartBlocks(scores: Score[]): Block[] {
  const measure = scores.some(({ cost }) => cost !== undefined) ? 'cost' : 'tokens';
  const points = scores.flatMap(({ model: label, passRate: y, interval, [measure]: x }): Chart['points'] =>
    x === undefined || y === undefined || !interval ? [] : [{ label, x, y, low: interval[0], high: interval[1] }],
  );
  if (points.length === 0) return [];
  const x =
    measure === 'cost'
      ? { title: 'Cost of an attempt', format: dollars }
      : { title: 'Tokens of an attempt', format: tokens };
  const unpriced = scores.filter(({ cost, graded }) => cost === undefined && graded > 0).map(({ model }) => model);
  const why =
    measure === 'cost'
      ? `Left out, with no known price: ${unpriced.join(', ')}.`
      : 'No price is known, so tokens stand for cost.';
  return [
    heading(2, 'Pass rate against cost'),
    { kind: 'chart', chart: { x, y: { title: 'Pass rate' }, points } },
    ...(unpriced.length ? [aside(why)] : []),
  ];
}

function lessonTable(ids: string[], scores: Score[], results: Result[]): Block {
  const models = scores.map(({ model }) => model);
  const marks = (id: string, model: string): string =>
    results
      .flatMap((result) => (result.lessonId === id && result.model === model ? MARKS[result.outcome] : []))
      .join(' ');
  const rows = ids.map((id) => [id, ...models.map((model) => marks(id, model))]);
  return { kind: 'table', header: ['Lesson', ...models], rows, labels: models.length + 1 };
}

function attemptBlock(project: ProjectContext, result: Result): Block {
  const { model, attempt, outcome, note, sessionId, inputTokens, outputTokens, cost, ms } = result;
  const { files, unlisted, feedback, warnings } = evidenceOf(project, sessionId);
  const facts = [
    `${tokens(inputTokens + outputTokens)} tokens`,
    cost === null ? [] : dollars(cost),
    seconds(ms),
    `session ${sessionId}`,
  ];
  const flag = warnings.length ? ` · ⚠ ${plural(warnings.length, 'warning')}` : '';
  const blocks: Block[] = [
    { kind: 'text', text: note },
    ...warnings.map(warning),
    aside(facts.flat().join(' · ')),
    heading(3, 'Changes'),
    ...(files.length ? diffBlocks(files) : [aside('None was recorded.')]),
    ...(unlisted ? [aside(`And ${plural(unlisted, 'more file')}.`)] : []),
    heading(3, 'Grader output'),
    feedback ? { kind: 'code', text: feedback } : aside('None was recorded.'),
  ];
  return {
    kind: 'details',
    summary: `${MARKS[outcome]} ${outcome} · ${model} · attempt ${attempt}${flag}`,
    tone: TONES[outcome],
    blocks,
  };
}

function lessonIntroduction(id: string, lesson: Lesson | undefined): Block[] {
  const task: Block[] = lesson?.task ? [{ kind: 'quote', text: lesson.task }] : [];
  return [heading(2, id), ...task, ...(lesson ? warningsOf(lesson).map(warning) : [])];
}

function* reportBlocks(
  project: ProjectContext,
  results: Result[],
  { k = 1, partial }: ReportOptions,
): Generator<Block> {
  const scores = scoresOf(results, k);
  const ids = [...new Set(results.map(({ lessonId }) => lessonId))];
  const { items: lessons } = loadLessons(project);
  const counts = [plural(scores.length, 'model'), plural(ids.length, 'lesson'), plural(results.length, 'attempt')];
  const doubted = results.filter(
    ({ outcome, sessionId }) => outcome === 'green' && evidenceOf(project, sessionId).warnings.length > 0,
  );
  yield { kind: 'heading', level: 1, text: 'Lesson results' };
  yield aside([...counts, new Date().toISOString().slice(0, 10)].join(' · '));
  if (partial) yield warning('The run was interrupted, and these are only the attempts that finished.');
  yield scoreTable(scores, k);
  yield aside(
    "Tokens, cost and time are for a mean attempt, and errors count in no rate or mean. The interval is Wilson's, widened as far as attempts at one lesson agree with each other.",
  );
  if (doubted.length)
    yield warning(`Read the warnings on ${plural(doubted.length, 'green attempt')} before you rely on the result.`);
  yield* chartBlocks(scores);
  yield* [heading(2, 'By lesson'), lessonTable(ids, scores, results), aside('✓ green · ✗ red · ! error')];
  for (const id of ids) {
    yield* lessonIntroduction(
      id,
      lessons.find(({ name }) => name === id),
    );
    for (const { model } of scores)
      for (const result of results)
        if (result.lessonId === id && result.model === model) yield attemptBlock(project, result);
  }
}

/** A run's scores and each attempt's evidence, with secrets masked, an attempt at a time. */
export function reportOf(project: ProjectContext, results: Result[], options: ReportOptions): Iterable<string> {
  const [blocks, mask] = [reportBlocks(project, results, options), exportMask(project.providers.secrets())];
  return renderDocument(options.format, { title: 'Lesson results', blocks, mask });
}
