import { Box, type BoxProps, Text } from 'ink';
import type { ReactNode } from 'react';
import type { ColorName } from '../../text/theme.ts';
import { useScreen } from '../hooks/screen.ts';

const NO_SIDES = { borderTop: false, borderBottom: false, borderLeft: false, borderRight: false };
const DASHED: BoxProps['borderStyle'] = {
  top: '┄',
  topLeft: '',
  topRight: '',
  left: '',
  right: '',
  bottom: '',
  bottomLeft: '',
  bottomRight: '',
};

/** Content that lies on a border, with the line blanked for a column at each side. */
export function Inset({ children }: { children: ReactNode }): ReactNode {
  const space = (
    <Box flexShrink={0}>
      <Text> </Text>
    </Box>
  );
  return (
    <Box>
      {space}
      {children}
      {space}
    </Box>
  );
}

export interface RuleProps {
  color?: ColorName;
  dashed?: boolean;
  /** Set into the line, near its left end. */
  children?: ReactNode;
}

/** A line across its parent. */
export function Rule({ color = 'border', dashed, children }: RuleProps): ReactNode {
  const { theme } = useScreen();
  return (
    <Box
      {...NO_SIDES}
      borderTop
      borderStyle={dashed ? DASHED : 'single'}
      borderColor={theme.color(color)}
      height={1}
      flexShrink={0}
    >
      {children && (
        <Box marginTop={-1} marginX={1} height={1}>
          <Inset>{children}</Inset>
        </Box>
      )}
    </Box>
  );
}

/** Two panes with a line between them, which takes three columns with its margins. */
export function SplitPane({
  left,
  leftWidth,
  right,
}: {
  left: ReactNode;
  leftWidth: number;
  right: ReactNode;
}): ReactNode {
  const { theme } = useScreen();
  return (
    <Box flexGrow={1}>
      <Box width={leftWidth} marginRight={1} flexShrink={0} flexDirection="column">
        {left}
      </Box>
      <Box
        {...NO_SIDES}
        borderLeft
        borderStyle="single"
        borderColor={theme.color('border')}
        paddingLeft={1}
        flexGrow={1}
        flexDirection="column"
      >
        {right}
      </Box>
    </Box>
  );
}
