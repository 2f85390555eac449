import type { InputEvent } from '../../terminal/input.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Style, Theme } from '../../text/theme.ts';
import { pad, truncate, widthOf } from '../../text/width.ts';
import type { Keymap } from '../keymap.ts';

export interface Frame {
  title: string;
  /** At the right of the title. */
  corner?: string;
  /** In the bottom border, most useful first. */
  hints?: readonly string[];
  /** At the right of the hints. */
  position?: string;
  tint?: Style;
}

/** The columns that a frame leaves for its body. */
export function innerWidth(columns: number): number {
  return columns - 6;
}

/** Esc and Ctrl+C both back out of a dialog. */
export function isCancel(event: InputEvent, keymap: Keymap): boolean {
  return keymap.is(event, 'stop') || keymap.is(event, 'clear');
}

/** As many of the hints as fit. */
export function joinHints(hints: readonly string[], width: number): string {
  const kept = hints.filter(Boolean);
  while (kept.length > 1 && widthOf(kept.join(' · ')) > width) kept.pop();
  return truncate(kept.join(' · '), width);
}

/** `left` and `right` at the two ends of a line; `left` is cut when both do not fit. */
export function spread(left: string, right: string, width: number): string {
  const room = width - widthOf(right);
  return right ? pad(truncate(left, room - 1), room) + right : truncate(left, width);
}

/** Exactly `height` lines. */
export function fill(lines: readonly string[], height: number): string[] {
  return Array.from({ length: height }, (_, row) => lines[row] ?? '');
}

/** Two panes with a rule between them, as tall as the left one. */
export function besides(left: readonly string[], leftWidth: number, right: readonly string[], theme: Theme): string[] {
  return left.map((line, row) => `${pad(line, leftWidth)} ${theme.border('│')} ${right[row] ?? ''}`);
}

/** The border around something that wants an answer, with a margin of one column. It adds two rows. */
export function drawFrame(frame: Frame, body: readonly string[], columns: number, theme: Theme): string[] {
  const { title, corner = '', hints = [], position = '', tint = theme.accent } = frame;
  const width = innerWidth(columns);
  const roomBeside = (text: string): number => width - (text ? widthOf(text) + 3 : 0);
  const edge = (start: string, left: string, right: string, end: string): string => {
    const [first, last] = [left && ` ${left} `, right && ` ${theme.muted(right)} `];
    const rule = '─'.repeat(Math.max(0, width + 2 - widthOf(first) - widthOf(last)));
    return ` ${tint(start)}${first}${tint(rule)}${last}${tint(end)}`;
  };
  return [
    edge('╭', theme.bold(truncate(sanitizeLine(title), roomBeside(corner))), corner, '╮'),
    ...body.map((line) => ` ${tint('│')} ${pad(truncate(line, width), width)} ${tint('│')}`),
    edge('╰', theme.muted(joinHints(hints, roomBeside(position))), position, '╯'),
  ];
}
