import type { StoreApi } from 'zustand/vanilla';
import type { CommandInfo } from '../../../src/index.ts';
import type { Theme } from '../../text/theme.ts';
import type { DialogRequest } from '../dialogs/registry.tsx';
import type { Keymap } from '../input/keymap.ts';
import type { SessionState } from '../session/session-store.ts';
import type { Standing } from '../session/standing.ts';

/** What stays when another session comes on screen. */
export interface ScreenState {
  columns: number;
  rows: number;
  theme: Theme;
  keymap: Keymap;
  /** The folder that is shown as `~`. */
  home: string;
  /** For the `/` menu. */
  commands: readonly CommandInfo[];
  /** How the sessions out of sight stand, by id. Those with no news are left out. */
  others: Readonly<Record<string, Standing>>;
  /** What the user has opened. */
  dialog?: DialogRequest;
  /** Shown for a moment in the status bar. */
  hint?: string;
  /** Whether output and reasoning are unfolded. */
  expanded: boolean;
  /** The command that is running is the screen's own doing, so the user does not expect its question. */
  unprompted?: boolean;
}

export type ScreenStore = StoreApi<ScreenState>;

/** All that React draws. The transcript's rows are not here, so streaming text renders nothing. */
export interface ShownState {
  screen: ScreenState;
  session: SessionState;
}

export type ShownStore = StoreApi<ShownState>;

const MIN_COLUMNS = 30;
const MIN_ROWS = 10;

/** Says what size is needed, on a screen so small that a question could be answered unseen. */
export function tooSmall({ columns, rows }: ScreenState): string | undefined {
  return columns < MIN_COLUMNS || rows < MIN_ROWS
    ? `Cairn needs ${MIN_COLUMNS}×${MIN_ROWS}; this is ${columns}×${rows}.`
    : undefined;
}
