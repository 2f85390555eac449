import type { Effort, Mode } from './modes.ts';
import type { SandboxView } from './workspace.ts';

/** The only built-in tools that a quick question gets, whatever its profile says. They look things up, and change nothing. */
export const QUICK_TOOLS: readonly string[] = [
  'read',
  'list',
  'search',
  'git',
  'time',
  'recall',
  'shell_history',
  'command_docs',
];

/** Whether a quick question may be offered what this name stands for. Of MCP tools it gets those that only read. */
export function isQuickTool(name: string): boolean {
  return QUICK_TOOLS.includes(name) || name.startsWith('mcp__') || name === 'mcp_resource';
}

/** How one session runs. Whatever is absent comes from what it has stored, then from the settings. */
export interface SessionOptions {
  /** Its folder, whose settings, rules and trust it takes. The default is the one that Cairn was created with. */
  cwd?: string;
  /** Whether anyone answers `approval` events. If not, they are refused. The default is whether it has a listener. */
  attended?: boolean;
  /** A profile's name. */
  agent?: string;
  model?: string;
  /** Takes over for the rest of a turn when the model's retries or quota run out. */
  fallbackModel?: string;
  /** The models that a race's attempts take in turn, in place of `race.models`. */
  raceModels?: string[];
  mode?: Mode;
  effort?: Effort;
  temperature?: number;
  /** Replaces the built-in part of the system prompt. */
  system?: string;
  /** Added to the end of the system prompt. */
  appendSystem?: string;
  /** The only tools to offer. */
  tools?: string[];
  /** A quick question gets only tools that look things up, and is filed apart, so that it is never the latest session. */
  quick?: boolean;
  maxSteps?: number;
  /** A turn ends as `limit` once it has cost this many US dollars, its sub-agents included. */
  maxCost?: number;
  /** The same, for its time in milliseconds. */
  maxTimeMs?: number;
  /** A command that must exit 0 before a turn is finished. */
  until?: string;
  /** A JSON Schema, or the path of one, that each turn's answer must fit. The result's `output` is the value. */
  outputSchema?: string | object;
  /** A copy to work in. The session keeps the settings, rules and trust of `cwd`, and is filed under it. */
  root?: string;
  /**
   * Works in the worktree of this name, which is made from `copyOf` or `cwd` if there is none; `true` makes up a name.
   * A resumed session returns to its own, unless this is `false`.
   */
  worktree?: string | boolean;
  /** The folder that a new worktree is a copy of, and is applied to. */
  copyOf?: string;
  /** It works for another session, which counts its usage. Of a worktree that is made for it, only the changes are kept. */
  temporary?: boolean;
  /** More folders that count as inside the workspace. */
  addDirs?: string[];
  /** Allow rules for this run. */
  allow?: string[];
  /** False stores no session. */
  save?: boolean;
  /** False sends no local context and starts no MCP server. */
  context?: boolean;
  /** False offers no session or shell history. */
  history?: boolean;
  /** False offers no file tools. */
  files?: boolean;
  sandbox?: boolean;
  /** Has no effect without the sandbox. */
  sandboxView?: SandboxView;
}
