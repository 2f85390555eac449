import { createContext, useContext, useLayoutEffect, useState } from 'react';
import type { InputEvent } from '../../terminal/input.ts';
import type { Theme } from '../../text/theme.ts';
import type { Keymap } from '../keymap.ts';

export interface Screen {
  theme: Theme;
  keymap: Keymap;
  columns: number;
  rows: number;
  /** Opens the text in `$VISUAL` or `$EDITOR`. If the editor fails, the user is told and the text comes back as it was. */
  editExternally(text: string): Promise<string>;
}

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

export const ScreenContext = createContext<Screen | undefined>(undefined);
export const InputContext = createContext(new InputHandlers());

export function useScreen(): Screen {
  const screen = useContext(ScreenContext);
  if (!screen) throw new Error('useScreen needs a ScreenContext above it.');
  return screen;
}

/** React is flushed after each event, so the handler always sees the state that the previous event left. */
export function useInputEvents(handler: InputHandler, { active = true }: { active?: boolean } = {}): void {
  const handlers = useContext(InputContext);
  const [rank] = useState(() => handlers.nextRank());
  useLayoutEffect(() => (active ? handlers.add(rank, handler) : undefined));
}
