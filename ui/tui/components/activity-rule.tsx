import type { ReactNode } from 'react';
import { formatDuration } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { ColorName, Theme } from '../../text/theme.ts';
import { truncate, widthOf } from '../../text/width.ts';
import { useScreen } from '../hooks/screen.ts';
import { spinnerAt, TICK_MS } from '../hooks/spinner.ts';
import type { Progress } from '../session/progress.ts';
import { TickingLine } from './lines.tsx';

/** Around the words: a stroke and a space at each end, and the spinner with its own. */
const FRAMING = 6;

function describe({ label, since, retry }: Progress, now: number, theme: Theme): string {
  if (retry && retry.at > now) {
    const wait = `Retry ${retry.attempt} of ${retry.of} in ${Math.ceil((retry.at - now) / 1000)}s`;
    return `${theme.warning(wait)} ${theme.muted(`· ${sanitizeLine(retry.reason)}`)}`;
  }
  const seconds = Math.floor((now - since) / 1000);
  return sanitizeLine(label) + theme.muted(seconds > 0 ? ` ${formatDuration(seconds * 1000)}` : '');
}

/**
 * A rule of the composer, with what is being done and how to stop it. It is the only thing that ticks, and only while
 * something runs. Each tick also repaints the transcript's timers. It is drawn here and not by Ink, which would go
 * over its every cell at each tick and each key.
 */
export function ActivityRule({ progress, color }: { progress?: Progress; color: ColorName }): ReactNode {
  const { theme, keymap, columns } = useScreen();
  const [width, stroke] = [columns - 2, theme[color]];
  const draw = (): string => {
    const now = Date.now();
    // Most slash commands end at once, and would only flicker.
    if (!progress || now - progress.since < TICK_MS / 2) return stroke('─'.repeat(width));
    const stop = keymap.label('stop') && ` · ${keymap.hint('stop', 'to stop')}`;
    const words = truncate(describe(progress, now, theme), width - FRAMING - widthOf(stop));
    const start = `${stroke('─')} ${theme.accent(spinnerAt(now))} ${words}${theme.faint(stop)} `;
    return start + stroke('─'.repeat(Math.max(0, width - widthOf(start))));
  };
  return <TickingLine draw={draw} ms={progress && TICK_MS} />;
}
