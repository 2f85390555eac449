import type * as z from 'zod';
import type { Display } from './display.ts';
import type { AgentEvent, CommandChanges } from './events.ts';
import type { ImagePart, SubAgentSteps } from './messages.ts';
import type { Mode } from './modes.ts';
import type { OutputStore } from './output.ts';
import type { Answer, Question } from './questions.ts';
import type { Workspace } from './workspace.ts';

/** No result sent to a model is larger. The dispatcher saves one that is, and sends its head and tail. */
export const MAX_RESULT_BYTES = 50_000;
/** The `inlineBytes` of a tool whose results come from outside, at any length. */
export const EXCERPT_BYTES = 24_000;

/** What a call would touch. The gate judges this, and never the tool's own arguments. */
export interface Touches {
  /** Files or folders whose contents are shown. */
  reads?: string[];
  /** Folders whose file names are shown. */
  lists?: string[];
  /** Files or folders that are created, changed or removed. */
  writes?: string[];
  command?: string;
  /** The folder that `command` runs in, when that is not the root. */
  cwd?: string;
  /** Set when `command` is a line typed into a running program: the part of it that this call adds. */
  typed?: string;
  /** `command` runs on after Cairn has exited. */
  kept?: boolean;
  url?: string;
  /** Changes stored data that has no path here. Counts as a file change in the workspace. */
  stored?: boolean;
  /** Runs on another program's side, which says whether it only reads. */
  external?: { readOnly: boolean };
}

/** One of the calls that another stands for. */
export interface CallPart {
  name: string;
  args: unknown;
  subject: string;
  touches: Touches;
}

export interface ToolResult {
  /** True unless given. A tool can also fail by throwing. */
  ok?: boolean;
  /** For the model. */
  text: string;
  images?: ImagePart[];
  /** For the user. */
  display?: Display;
  /** Outlasts compaction word for word, as far as there is room: for instructions, and what was costly to find. */
  pinned?: boolean;
  /** For the transcript. */
  changed?: CommandChanges;
  steps?: SubAgentSteps;
}

/** The fingerprint of each file as this session last read or wrote it, by resolved path. */
export interface SeenFiles {
  get(path: string): string | undefined;
  set(path: string, fingerprint: string): void;
  delete(path: string): void;
}

export interface ToolContext {
  workspace: Workspace;
  signal: AbortSignal;
  callId: string;
  mode(): Mode;
  /** False for a file that a deny rule hides. A tool that walks folders asks for each file. */
  canRead(path: string): boolean;
  seen: SeenFiles;
  /** For output that arrives in pieces. The dispatcher itself saves a result that is too long. */
  savedOutput: OutputStore;
  /** Shows live output under the call. */
  output(text: string): void;
  emit(event: AgentEvent): void;
  /** Waits for the user. Approving a plan also sets the mode. */
  ask(question: Question): Promise<Answer>;
  /** Puts something that came up mid-call through the gate, asking if need be. Throws if it is refused. */
  permit(touches: Touches, preview?: Display): Promise<void>;
}

/** What a tool does, by which front ends choose how to show its calls. */
export type ToolKind =
  | 'read'
  | 'search'
  | 'edit'
  | 'move'
  | 'delete'
  | 'execute'
  | 'fetch'
  | 'tasks'
  | 'plan'
  | 'question'
  | 'delegate'
  | 'other';

/** How front ends show a tool's calls. */
export interface ToolInfo {
  kind: ToolKind;
  label: string;
}

export interface Tool<Args = unknown> {
  name: string;
  description: string;
  /** `other` unless given. */
  kind?: ToolKind;
  /** What people see in place of `name`. */
  label?: string;
  /** The question that its approval asks, in place of the gate's general one. */
  approvalTitle?: string;
  /** Every agent gets it, unless it is for the `main` one alone, or only where a profile or `--tools` has `named` it. */
  audience?: 'main' | 'named';
  /** What `--no-files` or `--no-history` keeps from the model, if this would show it. */
  shows?: 'files' | 'history';
  /** A longer result is saved, and only its head and tail are sent. `MAX_RESULT_BYTES` unless given. */
  inlineBytes?: number;
  input: z.ZodType<Args>;
  /** The JSON Schema to offer, when it does not come from `input`. */
  parameters?: Record<string, unknown>;
  /** Mends near misses that models make, before `input` sees them. */
  repair?(raw: Record<string, unknown>): Record<string, unknown>;
  /** Puts the paths in `args` as they are spelt on disk, before the gate, the hooks or `run` see them. */
  locate?(args: Args, workspace: Workspace): Args;
  /** The call in a few words, shown after the tool's name: a path, a command, a pattern. */
  subject?(args: Args, workspace: Workspace): string;
  /** Without it, a call may do anything: it asks as a command does, and undo covers it. */
  touches?(args: Args): Touches;
  /** Other tools' calls that this one stands for. Rules, hooks and profiles judge each as if it had been made. */
  standsFor?(args: Args): CallPart[] | undefined;
  /** Runs alone and in order even though `touches` names no change: it puts its own through the gate. */
  exclusive?(args: Args): boolean;
  /** What the approval dialog shows. If it throws, the call fails without asking. */
  preview?(args: Args, context: ToolContext): Promise<Display>;
  run(args: Args, context: ToolContext): Promise<ToolResult>;
}

/** Infers the argument type from `input`. */
export function defineTool<Args>(tool: Tool<Args>): Tool<Args> {
  return tool;
}
