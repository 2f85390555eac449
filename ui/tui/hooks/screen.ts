import { createContext, useContext } from 'react';
import type { Theme } from '../../text/theme.ts';
import type { Keymap } from '../input/keymap.ts';

export interface Screen {
  theme: Theme;
  keymap: Keymap;
  columns: number;
  rows: number;
  /** Opens the text in `$VISUAL` or `$EDITOR`. If the editor fails, the user is told and the text comes back as it was. */
  editExternally(text: string): Promise<string>;
}

export const ScreenContext = createContext<Screen | undefined>(undefined);

export function useScreen(): Screen {
  const screen = useContext(ScreenContext);
  if (!screen) throw new Error('useScreen needs a ScreenContext above it.');
  return screen;
}
