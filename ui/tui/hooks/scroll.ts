import { useState } from 'react';
import type { InputEvent } from '../../terminal/input.ts';
import { wheelOf } from './input.ts';
import { useScreen } from './screen.ts';

export const WHEEL_ROWS = 3;

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

/** The first row of a window that has moved from `top` only as far as it must to show `row`. */
export function keepInView(top: number, row: number, total: number, height: number): number {
  return clamp(clamp(top, row - height + 1, row), 0, total - height);
}

export interface Scroll {
  top: number;
  /** The row after the last one in view. */
  end: number;
  /** "1–20 of 134"; empty when everything is in view. */
  position: string;
  /** The keys that scroll, for a hint; empty when everything is in view. */
  hint: string;
  to(top: number): void;
  /** The paging keys and the wheel. They are left to others when everything is in view. */
  handle(event: InputEvent): boolean;
}

/** A window of `height` rows over `total` of them. It goes back to the top when `resetOn` changes. */
export function useScroll(total: number, height: number, resetOn?: unknown): Scroll {
  const { keymap } = useScreen();
  const [state, setState] = useState({ top: 0, resetOn });
  const last = Math.max(0, total - height);
  const top = state.resetOn === resetOn ? Math.min(state.top, last) : 0;
  const to = (row: number): void => setState({ top: clamp(row, 0, last), resetOn });
  const page = Math.max(1, height - 1);
  return {
    top,
    to,
    end: top + height,
    position: last > 0 ? `${top + 1}–${top + height} of ${total}` : '',
    hint: last > 0 ? `${keymap.label('scrollUp')}/${keymap.label('scrollDown')} scroll` : '',
    handle(event: InputEvent): boolean {
      if (last === 0) return false;
      if (wheelOf(event)) to(top + wheelOf(event) * Math.min(WHEEL_ROWS, page));
      else if (keymap.is(event, 'scrollUp')) to(top - page);
      else if (keymap.is(event, 'scrollDown')) to(top + page);
      else if (keymap.is(event, 'scrollTop')) to(0);
      else if (keymap.is(event, 'scrollEnd')) to(last);
      else return false;
      return true;
    },
  };
}

/** The first rows, with blank ones after them if there are too few. */
export function exactly(height: number, rows: readonly string[]): string[] {
  return Array.from({ length: height }, (_, y) => rows[y] ?? '');
}
