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

export interface Placements {
  /** The rows that belong in each box that `<Lines>` has reserved. */
  placed: Map<DOMElement, Placement>;
  /** Tells the screen that rows have changed with no render. */
  changed(): void;
}

export const PlacedLines = createContext<Placements>({ placed: new Map(), changed: () => {} });

/**
 * Rows that are already styled and wrapped to fit: a diff, markdown, the draft. Ink reserves their place, and they are
 * laid over its frame afterwards, so that long texts skip its tokenizer and its unbounded caches. Ink's work grows
 * with its frame, so rows that have the screen's width to themselves can be `inserted` in place of a single one.
 */
export function Lines({ lines, inserted = false }: { lines: readonly string[]; inserted?: boolean }): ReactNode {
  const { placed } = useContext(PlacedLines);
  const box = useRef<DOMElement>(null);
  useLayoutEffect(() => {
    const node = box.current;
    if (!node) return;
    placed.set(node, { lines, inserted });
    return () => void placed.delete(node);
  }, [placed, lines, inserted]);
  return <Box ref={box} height={inserted ? 1 : lines.length} flexShrink={0} />;
}

/** One inserted row, drawn again every `ms` if that is given. A render for each tick would redo Ink's whole frame. */
export function TickingLine({ draw, ms }: { draw(): string; ms?: number }): ReactNode {
  const { placed, changed } = useContext(PlacedLines);
  const box = useRef<DOMElement>(null);
  useLayoutEffect(() => {
    const node = box.current;
    if (!node) return;
    const place = (): unknown => placed.set(node, { lines: [draw()], inserted: true });
    const tick = (): void => {
      place();
      changed();
    };
    place();
    const timer = ms === undefined ? undefined : setInterval(tick, ms);
    return () => {
      clearInterval(timer);
      placed.delete(node);
    };
  }, [placed, changed, draw, ms]);
  return <Box ref={box} height={1} flexShrink={0} />;
}

const CARET_ALONE = [CARET];

/** Puts the real cursor here. It takes no room. */
export function Caret(): ReactNode {
  return <Lines lines={CARET_ALONE} />;
}
