import type { SlashCommand } from './command.ts';
import type { AgentEvent, DoneReason } from './events.ts';
import type { Tool, ToolResult } from './tool.ts';
import type { ActiveCall, Turn } from './turn.ts';

/** A part of the system prompt. */
export interface PromptSection {
  /** What `/context` calls it. */
  name: string;
  /** Left out unless this tool is offered. */
  needs?: string;
  /**
   * A turn that finds another key starts a new epoch, which empties the provider's cache. The key is the text itself
   * unless given: give one to leave out what may go stale, such as the date.
   */
  key?: string;
  /** With a `key`, called only when an epoch starts. Empty text is left out. */
  render(): string | Promise<string>;
}

export type Verdict = 'finish' | 'continue' | 'failed';

export interface CompactionRequest {
  /** The user asked for it, perhaps with a `focus`. */
  manual: boolean;
  focus?: string;
}

/** A list, or a function that is asked for it afresh each time. */
export type Offered<Item> = readonly Item[] | (() => readonly Item[] | Promise<readonly Item[]>);

export async function offered<Item>(list: Offered<Item> = []): Promise<readonly Item[]> {
  return typeof list === 'function' ? list() : list;
}

/** A built-in feature or a user's own addition: the agent cannot tell them apart. Hooks run in the order of the list. */
export interface Extension {
  /** Read at the start of each turn, like `sections`. A tool takes the place of an earlier one of the same name. */
  tools?: Offered<Tool>;
  sections?: Offered<PromptSection>;
  /** The first command to have a name keeps it, so nothing can take a built-in one's place. */
  commands?: Offered<SlashCommand>;
  /** Commands that take time to find, such as those in files. They are looked for only after all the others. */
  discoverCommands?(): Promise<readonly SlashCommand[]>;
  /** Sees each prompt before it is stored. Throwing refuses it and fails the turn. */
  onPrompt?(text: string, turn: Turn): Promise<void>;
  /** Runs once the turn's first prompt is stored. */
  beforeTurn?(turn: Turn): void | Promise<void>;
  /** Lines for the approval dialog of a call. */
  cautions?(call: ActiveCall): Promise<string[]>;
  /** Wraps each permitted call; the first extension is outermost. */
  aroundCall?(call: ActiveCall, run: () => Promise<ToolResult>, turn: Turn): Promise<ToolResult>;
  /** Runs before each request, and can `turn.stop`. */
  beforeRequest?(turn: Turn): void | Promise<void>;
  /** Runs when every call of a reply has its result, before the next request. */
  afterBatch?(turn: Turn): Promise<void>;
  /** Runs when the model is about to finish. `continue` asks it again, so leave a note; `failed` ends as `checks`. */
  beforeFinish?(turn: Turn): Promise<Verdict>;
  /** Runs however the turn ended, just before `done`. It cannot ask. */
  afterTurn?(reason: DoneReason, turn: Turn): void | Promise<void>;
  /** Runs before room is made in the conversation. */
  beforeCompact?(request: CompactionRequest, turn: Turn): void | Promise<void>;
  /** What the model must still know when the conversation is summarised, such as what is running. */
  carryOver?(): string | undefined | Promise<string | undefined>;
  /** Hears every event of the session, in and between turns. */
  onEvent?(event: AgentEvent): void;
  /** Words for the status bar, read after each step. */
  badges?(): string[];
  /** Whether something of its own runs on between turns, which closing the session would stop. */
  working?(): boolean;
  /** The part of this that a new sub-agent gets; nothing when absent. */
  forSubAgent?(): Extension;
  close?(): void | Promise<void>;
}
