import type { Environment } from '../protocol/environment.ts';
import type { Model } from '../protocol/model.ts';
import type { Effort, Mode } from '../protocol/modes.ts';

/** How one conversation runs. Whatever is absent comes from the session, then from the settings. */
export interface RunOptions {
  /** Whether a person can answer questions. */
  attended?: boolean;
  /** A profile's name. */
  agent?: string;
  model?: string;
  /** Takes over for the rest of a turn when the model's retries or quota run out. */
  fallbackModel?: string;
  mode?: Mode;
  effort?: Effort;
  temperature?: number;
  /** Replaces the built-in part of the system prompt. */
  system?: string;
  /** The only tools to offer. */
  tools?: string[];
  maxSteps?: number;
  /** The folder to work in, when it is not the app's. The session still belongs to the app's project. */
  root?: string;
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
}

export interface AppOptions {
  cwd: string;
  /** The user's own environment, which commands inherit. */
  env: Environment;
  /** Trusts the project for this run. */
  trust?: boolean;
  /** Answers in place of every model, as the demo's script does. */
  standIn?: Model;
  /** For every conversation that does not say otherwise. */
  defaults?: RunOptions;
}
