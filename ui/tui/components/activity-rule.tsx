import { formatDuration } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Style, Theme } from '../../text/theme.ts';
import { truncate, widthOf } from '../../text/width.ts';
import type { Progress } from '../state/progress.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const TICK_MS = 100;

function describe({ label, since, retry }: Progress, now: number, theme: Theme): string {
  if (retry && retry.at > now) {
    const wait = `Retry ${retry.attempt} of ${retry.of} in ${Math.ceil((retry.at - now) / 1000)}s`;
    return `${theme.warning(wait)} ${theme.muted(`· ${sanitizeLine(retry.reason)}`)}`;
  }
  const seconds = Math.floor((now - since) / 1000);
  return sanitizeLine(label) + (seconds > 0 ? theme.muted(` ${formatDuration(seconds * 1000)}`) : '');
}

/** The spinner, what is being done, and how to stop it. */
export function activityLabel(work: Progress, now: number, stopKey: string, width: number, theme: Theme): string {
  const spinner = theme.accent(SPINNER.charAt(Math.floor(now / TICK_MS) % SPINNER.length));
  const stop = stopKey && theme.faint(` · ${stopKey} to stop`);
  return truncate(`${spinner} ${describe(work, now, theme)}`, width - widthOf(stop)) + stop;
}

export function rule(label: string, width: number, style: Style): string {
  const start = label ? `${style('─')} ${label} ` : '';
  return start + style('─'.repeat(Math.max(0, width - widthOf(start))));
}
