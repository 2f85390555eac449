import { useState } from 'react';
import type { InputEvent } from '../../terminal/input.ts';
import { wheelOf } from '../hooks/input.ts';
import { useScreen } from '../hooks/screen.ts';
import { clamp, WHEEL_ROWS } from '../hooks/scroll.ts';

/** A window that stays at `home` until it is scrolled, and again once it is scrolled back there. */
export function useTail(
  total: number,
  rows: number,
  home: number,
  resetOn: unknown,
): { top: number; handle(event: InputEvent): boolean } {
  const { keymap } = useScreen();
  const [held, setHeld] = useState<{ top: number; resetOn: unknown }>();
  const last = Math.max(0, total - rows);
  const top = held && held.resetOn === resetOn ? Math.min(held.top, last) : home;
  return {
    top,
    handle(event) {
      const pages = keymap.is(event, 'scrollUp') ? -1 : keymap.is(event, 'scrollDown') ? 1 : 0;
      const ends = keymap.is(event, 'scrollTop') ? -1 : keymap.is(event, 'scrollEnd') ? 1 : 0;
      const step = pages * Math.max(1, rows - 1) + ends * total + wheelOf(event) * WHEEL_ROWS;
      const next = clamp(top + step, 0, last);
      if (step) setHeld(next === home ? undefined : { top: next, resetOn });
      return step !== 0;
    },
  };
}
