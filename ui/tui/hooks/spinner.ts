import { useEffect, useReducer } from 'react';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const TICK_MS = 100;

export function spinnerAt(now: number): string {
  return FRAMES.charAt(Math.floor(now / TICK_MS) % FRAMES.length);
}

/** The spinner's present frame. While `running`, the component is drawn again at each tick. */
export function useSpinner(running: boolean): string {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    if (!running) return;
    const timer = setInterval(tick, TICK_MS);
    return () => clearInterval(timer);
  }, [running]);
  return spinnerAt(Date.now());
}
