import type {
  ChangesEvent,
  CheckResult,
  Display,
  EditedTest,
  NoticeEvent,
  Proof,
  ShellRun,
  TextRange,
  ToolInfo,
  ToolResultEvent,
} from '../../../src/index.ts';
import type { Theme } from '../../text/theme.ts';

/** Something that prints while it runs. */
export interface LiveOutput {
  /** When it was first drawn running. */
  since?: number;
  /** The end of its output so far, and how many lines came before that. */
  output: string;
  linesLost: number;
}

/** The user's own `!command`. */
export interface ShellCommand extends LiveOutput {
  command: string;
  result?: ShellRun;
}

export type ToolLookup = (name: string) => ToolInfo;

export interface Call extends LiveOutput, ToolInfo {
  id: string;
  name: string;
  subject: string;
  /** `dropped` is a call whose turn ended without its result. */
  phase: 'pending' | 'running' | 'ended' | 'dropped';
  /** A sub-agent's latest steps, and how many it has taken. */
  steps: Call[];
  stepCount: number;
  /** Why a sub-agent is waiting to send its request again. */
  retry?: string;
  result?: ToolResultEvent;
}

type Content =
  | { kind: 'prompt'; text: string; attachments: string[]; pastes?: TextRange[] }
  | { kind: 'answer' | 'reasoning'; text: string; streaming: boolean }
  /** One call, or reads that follow each other. */
  | { kind: 'calls'; calls: Call[] }
  | ({ kind: 'shell' } & ShellCommand)
  | { kind: 'notice'; text: string; level: NonNullable<NoticeEvent['level']> }
  | { kind: 'shown'; command?: string; display: Display }
  | {
      kind: 'closing';
      checks: CheckResult[];
      proof?: Proof;
      editedTests?: EditedTest[];
      /** US dollars. */
      cost?: number;
      files: ChangesEvent['files'];
      git?: string;
      interrupted?: boolean;
      ms?: number;
      /** Whether these are the changes that /undo would reverse. */
      undoable?: boolean;
    };

/** One piece of the conversation. `version` grows whenever it changes. */
export type Block = Content & {
  version: number;
  /** It alone is expanded while the others are folded, or the reverse. */
  toggled?: boolean;
};
export type BlockOf<Kind extends Block['kind']> = Block & { kind: Kind };

/** How blocks are to be drawn. */
export interface Look {
  width: number;
  theme: Theme;
  expanded: boolean;
  /** The key that expands what is folded; empty where there is none. */
  expandKey: string;
  now: number;
}
