import { Box } from 'ink';
import type { ReactNode } from 'react';
import { formatDuration } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { ColorName } from '../../text/theme.ts';
import { useScreen } from '../hooks/screen.ts';
import { TICK_MS, useSpinner } from '../hooks/spinner.ts';
import type { Progress } from '../session/progress.ts';
import { Label } from './label.tsx';
import { Rule } from './rule.tsx';

function Description({ progress: { label, since, retry }, now }: { progress: Progress; now: number }): ReactNode {
  if (retry && retry.at > now)
    return (
      <Label color="warning">
        {` Retry ${retry.attempt} of ${retry.of} in ${Math.ceil((retry.at - now) / 1000)}s `}
        <Label color="muted">· {sanitizeLine(retry.reason)}</Label>
      </Label>
    );
  const seconds = Math.floor((now - since) / 1000);
  return (
    <Label>
      {` ${sanitizeLine(label)}`}
      {seconds > 0 && <Label color="muted"> {formatDuration(seconds * 1000)}</Label>}
    </Label>
  );
}

/**
 * The rule above the composer, with what is being done and how to stop it. It is the only thing that ticks, and only
 * while something runs. Each tick also repaints the transcript's timers.
 */
export function ActivityRule({ progress, color }: { progress: Progress | undefined; color: ColorName }): ReactNode {
  const stopKey = useScreen().keymap.label('stop');
  const spinner = useSpinner(progress !== undefined);
  const now = Date.now();
  // Most slash commands end at once, and would only flicker.
  if (!progress || now - progress.since < TICK_MS / 2) return <Rule color={color} />;
  return (
    <Rule color={color}>
      <Box flexShrink={0}>
        <Label color="accent">{spinner}</Label>
      </Box>
      <Description progress={progress} now={now} />
      {stopKey && (
        <Box flexShrink={0}>
          <Label color="faint"> · {stopKey} to stop</Label>
        </Box>
      )}
    </Rule>
  );
}
