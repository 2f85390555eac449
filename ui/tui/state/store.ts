import type { StoreApi } from 'zustand/vanilla';
import type { CommandInfo } from '../../../src/protocol/command.ts';
import type { Todo } from '../../../src/protocol/display.ts';
import type { Answer, Question } from '../../../src/protocol/questions.ts';
import type { Theme } from '../../text/theme.ts';
import type { DialogRequest } from '../dialogs/registry.tsx';
import type { Keymap } from '../keymap.ts';
import type { Progress } from './progress.ts';
import type { Status } from './status.ts';

export interface OpenQuestion {
  id: string;
  question: Question;
  /** The user did not ask for it, and so may be typing as it opens. */
  unprompted: boolean;
  answer(answer: Answer): void;
}

/** All that React draws. The transcript's rows are not here, so streaming text renders nothing. */
export interface ScreenState {
  columns: number;
  rows: number;
  theme: Theme;
  keymap: Keymap;
  status: Status;
  commands: readonly CommandInfo[];
  /** The agent's turn. */
  turn?: Progress;
  /** The user's own slash and shell commands that are still running. */
  jobs: Progress[];
  /** Steering that waits for the next step. */
  queue: string[];
  todos: Todo[];
  /** The first is on screen. */
  questions: OpenQuestion[];
  /** What the user has opened. */
  dialog?: DialogRequest;
  /** Shown for a moment in the status bar. */
  hint?: string;
  /** Whether output and reasoning are unfolded. */
  expanded: boolean;
}

export type Store = StoreApi<ScreenState>;

const MIN_COLUMNS = 30;
const MIN_ROWS = 10;

/** Says what size is needed, on a screen so small that a question could be answered unseen. */
export function tooSmall({ columns, rows }: ScreenState): string | undefined {
  return columns < MIN_COLUMNS || rows < MIN_ROWS
    ? `Cairn needs ${MIN_COLUMNS}×${MIN_ROWS}; this is ${columns}×${rows}.`
    : undefined;
}
