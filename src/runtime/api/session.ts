import type { CommandInfo, CommandResult } from '../../protocol/command.ts';
import type { Activity, AgentEvent, DoneEvent, SessionStatus } from '../../protocol/events.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Message, UserMessage } from '../../protocol/messages.ts';
import type { Mode } from '../../protocol/modes.ts';
import type { SessionOptions } from '../../protocol/options.ts';
import type { Answer, Question } from '../../protocol/questions.ts';
import type { ToolInfo } from '../../protocol/tool.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import type { Project } from './project.ts';
import type { SessionServices } from './services.ts';
import type { SessionHistory } from './stored.ts';

/** How a turn ended. */
export interface TurnResult extends DoneEvent {
  /** The model's last reply in the turn, after any answer that a check only made it explain; empty if it gave none. */
  text: string;
  /** With `outputSchema`, the answer as a value that fits it. */
  output?: unknown;
}

export interface CommandOptions {
  /** Whether the caller can show pickers and screens. */
  interactive?: boolean;
  /** Cancels the command. */
  signal?: AbortSignal;
  /** Answers its questions, in place of `approval` events. */
  answer?(question: Question): Answer | Promise<Answer>;
  /** Added to any prompt that the command composes, as piped text is. */
  attachments?: UserMessage['content'];
  /** Opens text in the user's editor. */
  edit?(text: string): Promise<string>;
}

export interface CommandOutcome extends CommandResult {
  /** Takes the place of the session that ran the command, which the caller then closes or leaves to go on. */
  session?: Session;
}

/** A conversation with an agent. It owns its folder, rules and trust, and many can be live at once. */
export interface Session extends SessionServices {
  /** The id under which it is stored, from its first message on. */
  readonly id: string;
  readonly project: Project;
  readonly options: Readonly<SessionOptions>;
  readonly stored: SessionHistory;
  readonly workspace: Workspace;
  readonly mode: Mode;
  readonly activity: Activity;
  /** Whether a turn, a command or a job is running, which closing would stop. */
  readonly working: boolean;
  /** An `attended` session also emits this whenever it changes. */
  readonly status: SessionStatus;
  /** Hears every event from now on, until the returned function is called. A listener that throws stops nothing. */
  subscribe(listener: (event: AgentEvent) => void): () => void;
  /** Prompts, answers, steers, interrupts, or runs a command. What comes of it arrives as events. */
  send(input: Input): void;
  /** Sends a prompt, and waits for the end of the turn. A turn that fails resolves too: see its `reason`. */
  run(prompt: string | UserMessage): Promise<TurnResult>;
  /** The same, for any input that starts or ends a turn. */
  finish(input: Input): Promise<TurnResult>;
  /** What the user typed as a message, with each `@path` in it attached. */
  compose(text: string, attachments?: UserMessage['content']): Promise<UserMessage>;
  /** Every slash command, by group. */
  commands(): Promise<CommandInfo[]>;
  /** Runs a line such as `/undo`, and leaves its outcome to the caller. It fails by rejecting: with an `AbortError` if cancelled. */
  command(line: string, options?: CommandOptions): Promise<CommandOutcome>;
  /** Adds messages from elsewhere, such as a trace, to the history. */
  addMessages(messages: readonly Message[]): void;
  /** MCP servers for this session alone, each written as in the `mcpServers` setting. They start with the next turn. */
  addMcpServers(servers: Record<string, unknown>): void;
  /** False for a file that a deny rule hides. */
  canRead(path: string): boolean;
  /** In tokens; undefined when there is no model. */
  contextWindow(): Promise<number | undefined>;
  toolInfo(name: string): ToolInfo;
  /** Throws what the first request would run into, such as no model or an unknown tool, before anything is saved. */
  checkReady(): Promise<void>;
  /** The part of `checkReady` that needs no model: throws when a sandbox is wanted and cannot be had. */
  checkSandbox(): Promise<void>;
  /** Stops whatever is running, keeping its work, and gives the session up. */
  close(): Promise<void>;
}
