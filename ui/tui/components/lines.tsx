import { Box, type DOMElement } from 'ink';
import { createContext, type ReactNode, useContext, useEffect, useLayoutEffect, useMemo, useRef } from 'react';
import { useLatest } from '../hooks/latest.ts';

/**
 * Marks where the real cursor belongs; with none on screen the cursor is hidden. It works only inside `<Lines>`.
 * It has the form of a style code, so measuring, padding and wrapping give it no width.
 */
export const CARET = '\x1b[999m';

export interface Placement {
  draw(): readonly string[];
  /** Ink has reserved one row for them all. */
  inserted: boolean;
}

export interface Placements {
  /** The rows that belong in each box that `<Lines>` has reserved. */
  placed: Map<DOMElement, Placement>;
  /** Tells the screen that rows have changed, which Ink cannot know. */
  changed(): void;
}

export const PlacedLines = createContext<Placements>({ placed: new Map(), changed: () => {} });

/**
 * A box for rows that are laid over Ink's frame. New rows of the same height change nothing that React commits, and so
 * Ink, which redoes its whole frame for any commit, has no work.
 */
function useReservedBox(draw: Placement['draw'], height: number, inserted: boolean): ReactNode {
  const { placed, changed } = useContext(PlacedLines);
  const box = useRef<DOMElement>(null);
  const latest = useLatest(draw);
  useLayoutEffect(() => {
    const node = box.current;
    if (!node) return;
    placed.set(node, { draw: () => latest.current(), inserted });
    return () => void placed.delete(node);
  }, [placed, latest, inserted]);
  useEffect(() => changed());
  return useMemo(() => <Box ref={box} height={height} flexShrink={0} />, [height]);
}

/**
 * Rows that are already styled and wrapped to fit: a diff, markdown, the draft. Ink reserves their place, and they are
 * laid over its frame afterwards, so that long texts skip its tokenizer and its unbounded caches. Ink's work grows
 * with its frame, so rows that have the screen's width to themselves can be `inserted` in place of a single one.
 */
export function Lines({ lines, inserted = false }: { lines: readonly string[]; inserted?: boolean }): ReactNode {
  return useReservedBox(() => lines, inserted ? 1 : lines.length, inserted);
}

/** One inserted row, drawn again every `ms` if that is given. */
export function TickingLine({ draw, ms }: { draw(): string; ms?: number }): ReactNode {
  const { changed } = useContext(PlacedLines);
  useEffect(() => {
    if (ms === undefined) return;
    const timer = setInterval(changed, ms);
    return () => clearInterval(timer);
  }, [changed, ms]);
  return useReservedBox(() => [draw()], 1, true);
}

const CARET_ALONE = [CARET];

/** Puts the real cursor here. It takes no room. */
export function Caret(): ReactNode {
  return <Lines lines={CARET_ALONE} />;
}
