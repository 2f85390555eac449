import { Box } from 'ink';
import type { ReactNode } from 'react';
import { evidenceOf, type RaceAttempt } from '../../../src/index.ts';
import { formatCost } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { ColorName } from '../../text/theme.ts';
import { Label } from '../components/label.tsx';

/** The columns' widths. Those of the evidence are 0 where the screen is too narrow for them. */
export interface RaceColumns {
  model: number;
  checks: number;
  own: number;
  rivals: number;
  /** All three, or the news that stands in for them. */
  evidence: number;
  change: number;
  cost: number;
}

/** The pointer, the star and the number. */
const LEAD = 6;
/** On a wide screen the change and the cost stay near what they belong to. */
const WIDEST_EVIDENCE = 56;

export function columnsFor(attempts: readonly RaceAttempt[], width: number): RaceColumns {
  const longest = Math.max(...attempts.map((attempt) => modelName(attempt).length));
  const model = Math.min(longest + 2, Math.max(10, width - 62));
  const cost = attempts.some((attempt) => attempt.cost !== undefined) ? 8 : 0;
  const layout =
    width < 70
      ? { model, checks: 0, own: 0, rivals: 0, change: 10, cost: 0 }
      : { model, checks: 10, own: 13, rivals: 15, change: 11, cost };
  return { ...layout, evidence: Math.min(WIDEST_EVIDENCE, width - LEAD - model - layout.change - layout.cost) };
}

function modelName({ model }: RaceAttempt): string {
  return sanitizeLine(model.slice(model.lastIndexOf('/') + 1));
}

function Cell({ width, color, children }: { width: number; color?: ColorName; children: string }): ReactNode {
  return width > 0 ? (
    <Box width={width} flexShrink={0} paddingRight={1}>
      <Label color={color}>{children}</Label>
    </Box>
  ) : null;
}

export function RaceHeader({ columns }: { columns: RaceColumns }): ReactNode {
  return (
    <Box marginLeft={LEAD + columns.model}>
      <Box width={columns.evidence}>
        <Cell width={columns.checks} color="faint">
          checks
        </Cell>
        <Cell width={columns.own} color="faint">
          own tests
        </Cell>
        <Cell width={columns.rivals} color="faint">
          rivals’ tests
        </Cell>
      </Box>
      <Cell width={columns.change} color="faint">
        change
      </Cell>
      <Cell width={columns.cost} color="faint">
        cost
      </Cell>
    </Box>
  );
}

/** What is said in place of the evidence, while there is none. */
function newsOf(
  { state, doing = 'starting', out }: RaceAttempt,
  spinner: string,
): [text: string, color: ColorName] | undefined {
  if (state === 'waiting') return ['◆ waiting for you', 'warning'];
  if (state === 'running') return [`${spinner} ${doing}`, 'muted'];
  if (state === 'grading') return [`${spinner} running ${doing}`, 'accent'];
  if (out) return [`${state === 'stopped' ? '–' : '✗'} ${out}`, state === 'stopped' ? 'muted' : 'error'];
  return state === 'finished' ? ['finished, not ranked', 'muted'] : undefined;
}

interface AttemptRowProps {
  attempt: RaceAttempt;
  number: number;
  wins: boolean;
  columns: RaceColumns;
  spinner: string;
}

export function AttemptRow({ attempt, number, wins, columns, spinner }: AttemptRowProps): ReactNode {
  const { checks, own, rivals } = evidenceOf(attempt);
  const { rivalTests, newlyPassing, added, removed, cost } = attempt;
  const [news, color] = newsOf(attempt, spinner) ?? (columns.checks === 0 ? [`${own} · ${rivals}`] : []);
  const rivalsColor = !rivalTests?.total ? 'faint' : rivalTests.passed === rivalTests.total ? 'success' : 'error';
  return (
    <>
      <Cell width={2} color="warning">
        {wins ? '★' : ' '}
      </Cell>
      <Cell width={2} color="muted">
        {String(number)}
      </Cell>
      <Cell width={columns.model} color={wins ? 'accent' : undefined}>
        {modelName(attempt)}
      </Cell>
      <Box width={columns.evidence} paddingRight={news ? 1 : 0}>
        {news ? (
          <Label color={color}>{sanitizeLine(news)}</Label>
        ) : (
          <>
            <Cell
              width={columns.checks}
              color={attempt.checks === 'passed' ? 'success' : attempt.checks ? 'warning' : 'faint'}
            >
              {checks}
            </Cell>
            <Cell width={columns.own} color={newlyPassing ? 'success' : 'muted'}>
              {own}
            </Cell>
            <Cell width={columns.rivals} color={rivalsColor}>
              {rivals}
            </Cell>
          </>
        )}
      </Box>
      <Box width={columns.change} flexShrink={0} paddingRight={1}>
        <Label>
          {added > 0 && <Label color="success">{`+${added} `}</Label>}
          {removed > 0 && <Label color="error">{`−${removed}`}</Label>}
        </Label>
      </Box>
      <Cell width={columns.cost} color="muted">
        {cost === undefined ? '' : formatCost(cost)}
      </Cell>
    </>
  );
}
