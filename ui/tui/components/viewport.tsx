import { Box, type DOMElement, measureElement } from 'ink';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';

export interface ViewportProps {
  maxHeight: number;
  /** The first row in view. */
  top?: number;
  /** Told how many rows the content takes, as Ink has wrapped it. */
  onMeasure?(rows: number): void;
  children: ReactNode;
}

/** As tall as its content, up to `maxHeight`. The rest is out of sight. */
export function Viewport({ maxHeight, top = 0, onMeasure, children }: ViewportProps): ReactNode {
  const content = useRef<DOMElement>(null);
  const [rows, setRows] = useState(maxHeight);
  useLayoutEffect(() => {
    const measured = content.current ? measureElement(content.current).height : 0;
    setRows(measured);
    onMeasure?.(measured);
  });
  // Nothing is measured inside a box with no height.
  const height = Math.max(1, Math.min(rows, maxHeight));
  return (
    <Box height={height} flexDirection="column" overflowY="hidden">
      <Box ref={content} marginTop={-top} flexDirection="column" flexShrink={0}>
        {children}
      </Box>
    </Box>
  );
}
