import path from 'node:path';
import { Box, Spacer } from 'ink';
import { Fragment, type ReactNode } from 'react';
import type { SessionStatus } from '../../../src/index.ts';
import { formatCost, formatTokens } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { ColorName } from '../../text/theme.ts';
import { truncate, widthOf } from '../../text/width.ts';
import { useScreen } from '../hooks/screen.ts';
import { STANDING_COLORS, STANDINGS, type Standing } from '../session/standing.ts';
import { Label } from './label.tsx';

/** What goes as the screen narrows, first to last. The mode always stays. */
const DROPPED = [
  'path',
  'wording',
  'effort',
  'tokens',
  'provider',
  'cost',
  'branch',
  'folder',
  'context',
  'badges',
  'model',
] as const;
type Part = (typeof DROPPED)[number];

interface Item {
  text: string;
  color?: ColorName;
}

/** Items that belong together. */
interface Group {
  name: string;
  items: Item[];
  separator: string;
  /** The columns between it and what is on its left. */
  gap: number;
}

const MODE_COLORS = { manual: 'accent', plan: 'plan', edits: 'success', auto: 'warning' } as const;
const LONGEST_NAME = 28;
const NEARLY_FULL_PERCENT = 80;
const DOT = ' · ';

function groupsOf(status: SessionStatus, dropped: readonly Part[]): { left: Group[]; right: Group[] } {
  const kept = (part: Part): boolean => !dropped.includes(part);
  const item = (part: Part, text: string | undefined | false, color: ColorName = 'muted'): Item[] =>
    text && kept(part) ? [{ text, color }] : [];
  const name = (text = ''): string => truncate(sanitizeLine(text), dropped.length ? LONGEST_NAME : text.length * 2);
  const { input, output, cost, context } = status.totals;
  const percent = status.window && context ? Math.ceil((100 * context) / status.window) : 0;
  const place = [
    ...item('folder', name(kept('path') ? status.folder : path.basename(status.folder))),
    ...item('branch', status.branch && `(${name(status.branch)})`, 'faint'),
  ];
  const badges = kept('badges') ? status.badges.map((badge) => ({ text: name(badge) })) : [];
  const model = [
    ...item('provider', name(status.provider)),
    ...item('model', name(status.model) || 'no model'),
    ...item('effort', status.effort),
  ];
  const usage = [
    ...item('tokens', input > 0 && `↑${formatTokens(input)} ↓${formatTokens(output)}`),
    ...item(
      'context',
      percent > 0 && `${percent}%${kept('wording') ? ' context' : ''}`,
      percent < NEARLY_FULL_PERCENT ? 'muted' : 'warning',
    ),
    ...item('cost', cost !== undefined && formatCost(cost)),
  ];
  const group = (name: string, items: Item[], separator: string, gap: number = 2): Group[] =>
    items.length > 0 ? [{ name, items, separator, gap }] : [];
  return {
    left: [...group('place', place, ' '), ...group('badges', badges, DOT)],
    right: [...group('model', model, DOT), ...group('usage', usage, DOT, 3)],
  };
}

function widthOfGroups(groups: readonly Group[]): number {
  return groups.reduce(
    (sum, { items, separator, gap }) => sum + gap + widthOf(items.map(({ text }) => text).join(separator)),
    0,
  );
}

/** The most that fits in `width` columns beside the mode. */
function fit(status: SessionStatus, width: number): { left: Group[]; right: Group[] } {
  for (let count = 0; count < DROPPED.length; count++) {
    const { left, right } = groupsOf(status, DROPPED.slice(0, count));
    if (widthOfGroups([...left, ...right]) <= width) return { left, right };
  }
  return { left: [], right: [] };
}

function Groups({ groups }: { groups: readonly Group[] }): ReactNode {
  return groups.map(({ name, items, separator, gap }) => (
    <Box key={name} marginLeft={gap}>
      <Label>
        {items.map(({ text, color }, at) => (
          <Fragment key={`${at > 0} ${text}`}>
            {at > 0 && <Label color="faint">{separator}</Label>}
            <Label color={color}>{text}</Label>
          </Fragment>
        ))}
      </Label>
    </Box>
  ));
}

function countsOf(others: readonly Standing[]): Group[] {
  const items = STANDINGS.flatMap((standing): Item[] => {
    const count = others.filter((other) => other === standing).length;
    return count > 0 ? [{ text: `${count} ${standing}`, color: STANDING_COLORS[standing] }] : [];
  });
  return items.length > 0 ? [{ name: 'others', items, separator: DOT, gap: 2 }] : [];
}

interface StatusBarProps {
  status: SessionStatus;
  /** How the sessions out of sight stand. */
  others?: readonly Standing[];
  /** Takes the place of everything but the mode and those counts. */
  hint?: string;
}

/** The last row of the screen. */
export function StatusBar({ status, others = [], hint }: StatusBarProps): ReactNode {
  const { columns } = useScreen();
  const { mode } = status;
  const counts = countsOf(others);
  const { left, right } = fit(status, columns - 2 - mode.length - widthOfGroups(counts));
  return (
    <Box marginX={1} height={1}>
      <Box flexShrink={0}>
        <Label color={MODE_COLORS[mode]} bold>
          {mode}
        </Label>
        <Groups groups={counts} />
      </Box>
      {hint ? (
        <Box marginLeft={2}>
          <Label>{sanitizeLine(hint)}</Label>
        </Box>
      ) : (
        <>
          <Groups groups={left} />
          <Spacer />
          <Groups groups={right} />
        </>
      )}
    </Box>
  );
}
