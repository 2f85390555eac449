import { createContext, useContext, useLayoutEffect, useState } from 'react';
import type { InputEvent } from '../../terminal/input.ts';
import type { Keymap } from '../input/keymap.ts';
import { useLatest } from './latest.ts';

/** Returns true when it has consumed the event. */
export type InputHandler = (event: InputEvent) => unknown;

/** The components that listen to input, the latest mounted first, and so a child before its parent. */
export class InputHandlers {
  private readonly byRank = new Map<number, InputHandler>();
  private ranks = 0;

  nextRank(): number {
    return ++this.ranks;
  }

  add(rank: number, handler: InputHandler): () => void {
    this.byRank.set(rank, handler);
    return () => this.byRank.delete(rank);
  }

  dispatch(event: InputEvent): boolean {
    return [...this.byRank].sort(([a], [b]) => b - a).some(([, handler]) => handler(event) === true);
  }
}

export const InputContext = createContext(new InputHandlers());

/** Hands printable text to the components that read Ink's own input, at once. */
export const InkInputContext = createContext((_text: string): void => {});

/** React is flushed after each event, so the handler always sees the state that the previous event left. */
export function useInputEvents(handler: InputHandler, { active = true }: { active?: boolean } = {}): void {
  const handlers = useContext(InputContext);
  const [rank] = useState(() => handlers.nextRank());
  const latest = useLatest(handler);
  useLayoutEffect(
    () => (active ? handlers.add(rank, (event) => latest.current(event)) : undefined),
    [handlers, rank, latest, active],
  );
}

export function keyOf(event: InputEvent): string | undefined {
  return event.type === 'key' ? event.name : undefined;
}

/** Up or down. */
export function stepOf(event: InputEvent): -1 | 0 | 1 {
  const key = keyOf(event);
  return key === 'up' || key === 'ctrl+p' ? -1 : key === 'down' || key === 'ctrl+n' ? 1 : 0;
}

export function wheelOf(event: InputEvent): -1 | 0 | 1 {
  if (event.type !== 'mouse') return 0;
  return event.action === 'wheel-up' ? -1 : event.action === 'wheel-down' ? 1 : 0;
}

/** Esc and Ctrl+C both back out of a dialog. */
export function isCancel(event: InputEvent, keymap: Keymap): boolean {
  return keymap.is(event, 'stop') || keymap.is(event, 'clear');
}
