import { Box } from 'ink';
import type { ReactNode } from 'react';
import { sanitizeLine } from '../../text/sanitize.ts';
import { useScreen } from '../hooks/screen.ts';
import { Label } from './label.tsx';

export interface QueueProps {
  /** What waits for the next step. */
  steering: readonly string[];
  /** What waits for the end of the turn. */
  later: readonly string[];
  maxHeight: number;
}

/** The latest of what the user has sent that the model has not had yet. */
export function Queue({ steering, later, maxHeight }: QueueProps): ReactNode {
  const { columns } = useScreen();
  const all = [...steering, ...later];
  const note = `${all.length > maxHeight ? `${all.length} ` : ''}queued · ↑ to edit`;
  return [...all.entries()].slice(-maxHeight).map(([index, text]) => (
    <Box key={index} columnGap={2}>
      <Box flexShrink={0}>
        <Label color="accent">{index < steering.length ? '↳ next step' : '↳ afterwards'}</Label>
      </Box>
      <Box flexGrow={1} marginLeft={index < steering.length && later.length > 0 ? 1 : 0}>
        <Label color="muted">{sanitizeLine(text.slice(0, columns * 4))}</Label>
      </Box>
      {index === all.length - 1 && (
        <Box flexShrink={0}>
          <Label color="faint">{note}</Label>
        </Box>
      )}
    </Box>
  ));
}
