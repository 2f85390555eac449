import { Box, type DOMElement } from 'ink';
import { createContext, type ReactNode, useContext, useLayoutEffect, useRef } from 'react';
import { widthOf } from '../../text/width.ts';

/**
 * Marks where the real cursor belongs; with none on screen the cursor is hidden. It works only inside `<Lines>`.
 * It has the form of a style code, so measuring, padding and wrapping give it no width.
 */
export const CARET = '\x1b[999m';

/** The rows that belong in each box that `<Lines>` has reserved. */
export const PlacedLines = createContext(new Map<DOMElement, readonly string[]>());

/**
 * Styled rows that are already wrapped, each closing its own styles. Ink only reserves their place: they are laid
 * over its frame afterwards, so they skip its tokenizer and its unbounded caches.
 */
export function Lines({ lines }: { lines: readonly string[] }): ReactNode {
  const placed = useContext(PlacedLines);
  const box = useRef<DOMElement>(null);
  useLayoutEffect(() => {
    const node = box.current;
    if (!node) return;
    placed.set(node, lines);
    return () => void placed.delete(node);
  }, [placed, lines]);
  const width = lines.reduce((widest, line) => Math.max(widest, widthOf(line)), 0);
  return <Box ref={box} width={width} height={lines.length} flexShrink={0} />;
}
