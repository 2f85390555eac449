import path from 'node:path';
import type { Mode } from '../../../src/protocol/modes.ts';
import { formatCost, formatTokens } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { plain, type Style, type Theme } from '../../text/theme.ts';
import { pad, truncate, widthOf } from '../../text/width.ts';
import type { Status } from '../state/status.ts';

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

const LONGEST_NAME = 28;
const NEARLY_FULL_PERCENT = 80;
const GAP = 2;

function modeStyle(mode: Mode, theme: Theme): Style {
  return { manual: theme.accent, plan: theme.plan, edits: theme.success, auto: theme.warning }[mode];
}

function contextUsed({ totals, window }: Status, wording: string, theme: Theme): string {
  if (!window || !totals.context) return '';
  const percent = Math.ceil((100 * totals.context) / window);
  return (percent < NEARLY_FULL_PERCENT ? theme.muted : theme.warning)(`${percent}%${wording}`);
}

function sides(status: Status, dropped: readonly Part[], theme: Theme): [left: string, right: string] {
  const part = (name: Part, text: string | undefined | false, style: Style = theme.muted): string =>
    text && !dropped.includes(name) ? style(text) : '';
  const name = (text = ''): string => truncate(sanitizeLine(text), dropped.length ? LONGEST_NAME : text.length * 2);
  const join = (separator: string, ...parts: string[]): string => parts.filter(Boolean).join(separator);
  const dot = theme.faint(' · ');
  const { input, output, cost } = status.totals;
  const place = join(
    ' ',
    part('path', name(status.folder)) || part('folder', name(path.basename(status.folder))),
    part('branch', status.branch && `(${name(status.branch)})`, theme.faint),
  );
  const badges = join(dot, ...status.badges.map((badge) => part('badges', name(badge), plain)));
  const model = join(
    dot,
    part('provider', name(status.provider)),
    part('model', name(status.model) || 'no model'),
    part('effort', status.effort),
  );
  const usage = join(
    dot,
    part('tokens', input > 0 && `↑${formatTokens(input)} ↓${formatTokens(output)}`),
    part('context', contextUsed(status, part('wording', ' context', plain), theme), plain),
    part('cost', cost !== undefined && formatCost(cost)),
  );
  return [join('  ', theme.bold(modeStyle(status.mode, theme)(status.mode)), place, badges), join('   ', model, usage)];
}

/** A `hint` takes the place of everything but the mode. */
export function statusLine(status: Status, width: number, theme: Theme, hint?: string): string {
  for (let count = 0; count < DROPPED.length && !hint; count++) {
    const [left, right] = sides(status, DROPPED.slice(0, count), theme);
    if (widthOf(left) + GAP + widthOf(right) <= width) return pad(left, width - widthOf(right)) + right;
  }
  const [mode] = sides(status, DROPPED, theme);
  return truncate(hint ? `${mode}  ${hint}` : mode, width);
}
