import type { ColorName } from '../../text/theme.ts';

/** What a session is doing, or how its turn ended while another was on screen. */
export const STANDINGS = ['running', 'waiting', 'done', 'failed'] as const;
export type Standing = (typeof STANDINGS)[number];

export const STANDING_COLORS: Record<Standing, ColorName> = {
  running: 'accent',
  waiting: 'warning',
  done: 'success',
  failed: 'error',
};

export const STANDING_MARKS: Record<Standing, string> = { running: '⠹', waiting: '◆', done: '✓', failed: '✗' };
