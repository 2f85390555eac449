import { Box } from 'ink';
import type { ReactNode } from 'react';
import { Label } from './label.tsx';

/** Most useful first. Empty ones are left out. */
export type HintList = ReadonlyArray<string | false | undefined>;

/** As many hints as fit on one row, with a space at each end: the others wrap out of sight. */
export function Hints({ hints }: { hints: HintList }): ReactNode {
  return (
    <Box height={1} flexGrow={1} flexWrap="wrap" overflowY="hidden">
      {hints.filter(Boolean).map((hint, at) => (
        <Label key={String(hint)} color="muted">{`${at > 0 ? '·' : ''} ${hint} `}</Label>
      ))}
    </Box>
  );
}
