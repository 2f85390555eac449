import { Box, type DOMElement } from 'ink';
import { createContext, type ReactNode, useContext, useLayoutEffect, useRef } from 'react';

/**
 * Marks where the real cursor belongs; with none on screen the cursor is hidden. It works only inside `<Lines>`.
 * It has the form of a style code, so measuring, padding and wrapping give it no width.
 */
export const CARET = '\x1b[999m';

export interface Placement {
  lines: readonly string[];
  /** Ink has reserved one row for them all. */
  inserted: boolean;
}

/** The rows that belong in each box that `<Lines>` has reserved. */
export const PlacedLines = createContext(new Map<DOMElement, Placement>());

/**
 * Rows that are already styled and wrapped to fit: a diff, markdown, the draft. Ink reserves their place, and they are
 * laid over its frame afterwards, so that long texts skip its tokenizer and its unbounded caches. Ink's work grows
 * with its frame, so rows that have the screen's width to themselves can be `inserted` in place of a single one.
 */
export function Lines({ lines, inserted = false }: { lines: readonly string[]; inserted?: boolean }): ReactNode {
  const placed = useContext(PlacedLines);
  const box = useRef<DOMElement>(null);
  useLayoutEffect(() => {
    const node = box.current;
    if (!node) return;
    placed.set(node, { lines, inserted });
    return () => void placed.delete(node);
  }, [placed, lines, inserted]);
  return <Box ref={box} height={inserted ? 1 : lines.length} flexShrink={0} />;
}

const CARET_ALONE = [CARET];

/** Puts the real cursor here. It takes no room. */
export function Caret(): ReactNode {
  return <Lines lines={CARET_ALONE} />;
}
