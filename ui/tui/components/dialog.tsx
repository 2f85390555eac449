import { Box } from 'ink';
import type { ReactNode } from 'react';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { ColorName } from '../../text/theme.ts';
import { useScreen } from '../hooks/screen.ts';
import { type HintList, Hints } from './hints.tsx';
import { Label } from './label.tsx';
import { Inset } from './rule.tsx';

export interface DialogFrameProps {
  title: string;
  /** Follows the title. */
  detail?: ReactNode;
  /** At the right of the title. */
  corner?: string;
  /** In the bottom border. */
  hints?: HintList;
  /** At the right of the hints. */
  position?: string;
  /** The border's. */
  color?: ColorName;
  children: ReactNode;
}

/** The rows that the border takes. */
export const DIALOG_CHROME = 2;

/** The columns that a dialog leaves for its content. */
export function innerWidth(columns: number): number {
  return columns - 6;
}

/** The border around something that wants an answer. Negative margins lift its title and hints onto that border. */
export function Dialog({
  title,
  detail,
  corner,
  hints = [],
  position,
  color = 'accent',
  children,
}: DialogFrameProps): ReactNode {
  const { theme } = useScreen();
  return (
    <Box marginX={1} flexDirection="column" flexShrink={0} borderStyle="round" borderColor={theme.color(color)}>
      <Box marginTop={-1} height={1} justifyContent="space-between" columnGap={1}>
        <Inset>
          <Label>
            <Label bold>{sanitizeLine(title)}</Label>
            {detail}
          </Label>
        </Inset>
        <Corner text={corner} />
      </Box>
      <Box paddingX={1} flexDirection="column">
        {children}
      </Box>
      <Box marginBottom={-1} height={1} columnGap={1}>
        <Hints hints={hints} />
        <Corner text={position} />
      </Box>
    </Box>
  );
}

function Corner({ text }: { text: string | undefined }): ReactNode {
  return text ? (
    <Box flexShrink={0}>
      <Label color="muted"> {text} </Label>
    </Box>
  ) : null;
}
