import { Box } from 'ink';
import type { ReactNode } from 'react';
import { sanitizeLine } from '../../text/sanitize.ts';
import { useScreen } from '../hooks/screen.ts';
import { Label } from './label.tsx';

/** The latest steering that waits for the next step. */
export function SteeringQueue({ queue, maxHeight }: { queue: readonly string[]; maxHeight: number }): ReactNode {
  const { columns } = useScreen();
  const note = `${queue.length > maxHeight ? `${queue.length} ` : ''}queued · ↑ to edit`;
  return [...queue.entries()].slice(-maxHeight).map(([index, text]) => (
    <Box key={index} columnGap={2}>
      <Label color="muted">↳ {sanitizeLine(text.slice(0, columns * 4))}</Label>
      {index === queue.length - 1 && (
        <Box flexShrink={0}>
          <Label color="faint">{note}</Label>
        </Box>
      )}
    </Box>
  ));
}
