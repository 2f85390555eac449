import { Box } from 'ink';
import type { ReactNode } from 'react';
import { type HintList, Hints } from './hints.tsx';
import { Label } from './label.tsx';
import { Lines } from './lines.tsx';
import { Rule } from './rule.tsx';

export interface FullScreenProps {
  /** It takes exactly this many rows. */
  height: number;
  heading: ReactNode;
  /** At the right of the heading. */
  corner?: string;
  hints: HintList;
  /** At the right of the hints. */
  position?: string;
  /** Takes the place of the hints and their rule. */
  footer?: ReactNode;
  /** Content that is all lines, in place of `children`: exactly as many as there is room for. It is much quicker to draw. */
  page?: readonly string[];
  children?: ReactNode;
}

/** The rows that the heading, rules and hints take. */
export const FULL_SCREEN_CHROME = 4;

/** A view that fills the screen, with no border. Its content is two columns narrower than the screen. */
export function FullScreen({
  height,
  heading,
  corner,
  hints,
  position,
  footer,
  page,
  children,
}: FullScreenProps): ReactNode {
  return (
    <Box height={page ? height - page.length + 1 : height} flexDirection="column">
      <Box marginX={1} flexDirection="column" flexGrow={1} overflowY="hidden">
        <Box flexShrink={0} columnGap={1}>
          <Box flexGrow={1} flexDirection="column">
            {heading}
          </Box>
          <Corner text={corner} />
        </Box>
        <Rule />
        {page ? <Lines lines={page} inserted /> : children}
      </Box>
      {footer || (
        <Box marginX={1} flexDirection="column" flexShrink={0}>
          <Rule />
          <Box marginLeft={-1}>
            <Hints hints={hints} />
            <Corner text={position} />
          </Box>
        </Box>
      )}
    </Box>
  );
}

function Corner({ text }: { text: string | undefined }): ReactNode {
  return text ? (
    <Box flexShrink={0}>
      <Label color="muted">{text}</Label>
    </Box>
  ) : null;
}
