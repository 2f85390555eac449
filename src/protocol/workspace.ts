import type { Readable, Writable } from 'node:stream';

/** For a program that Cairn talks to, such as a language server. */
export interface Pipes {
  connect(stdin: Writable, stdout: Readable): void;
  /** True for the value of an environment variable that the program must not get. */
  withhold(value: string): boolean;
}

/** Cairn's end of a pseudo-terminal. */
export interface TerminalLink {
  /** False, with nothing written, when the program has left too much unread. */
  write(keys: string): boolean;
  /** Holds the output back, and so in time the program, until `resume`. */
  pause(): void;
  resume(): void;
}

/** For a program that is typed into. Whoever reads its output must answer status requests, as a terminal does. */
export interface TerminalOptions {
  columns: number;
  rows: number;
  connect(link: TerminalLink): void;
}

/** A change to what the sandbox lets a command see. Paths are absolute, with links resolved. */
export interface SandboxView {
  /** Unreadable, but for the workspace itself when it lies inside one. */
  hidden?: readonly string[];
  /** Readable, inside a place that is hidden. */
  shown?: readonly string[];
  /** Reachable, besides those of the settings. */
  hosts?: readonly string[];
}

export interface CommandOptions {
  signal: AbortSignal;
  timeoutMs?: number;
  /** Absolute. The root unless given. */
  cwd?: string;
  /** Hands over its stdin and stdout, and leaves only stderr for the outcome. */
  pipes?: Pipes;
  /** Runs it in a pseudo-terminal. Its output goes only to `onData`. */
  terminal?: TerminalOptions;
  /** Both streams as they arrive, thinned so that a flood cannot swamp a front end. */
  onOutput?: (text: string) => void;
  /** Both streams as they arrive, whole. */
  onData?: (chunk: Buffer) => void;
  /** In place of the session's own. */
  sandboxView?: SandboxView;
  /** Runs outside the sandbox. Only for a command that the user has just allowed out. */
  unconfined?: boolean;
}

export interface CommandOutcome {
  /** Absent when the command was killed. */
  exitCode?: number;
  ended: 'exit' | 'signal' | 'timeout' | 'interrupt';
  /** The name of the signal that killed it. */
  signal?: string;
  /** Both streams, interleaved; past the cap, their head and tail. */
  output: string;
  /** It failed in the sandbox, with output that suggests the sandbox as the cause. */
  blocked?: boolean;
}

/** The folder that an agent works in. A `path` is absolute, `~/…`, or relative to `root`. */
export interface Workspace {
  /** Absolute, with links resolved. */
  readonly root: string;
  /** The root, then the folders added with `--add-dir`. */
  readonly folders: readonly string[];
  /** The absolute path with every link resolved, even when it or its target does not exist yet. */
  resolve(path: string): string;
  /** Whether the resolved path lies in the root or in a folder added with `--add-dir`. */
  contains(path: string): boolean;
  /** The path as people should see it: relative when inside the root. */
  relative(path: string): string;
  /** Changes when the content or kind of what is at the path changes, and not on a mere `touch`. */
  fingerprint(path: string): Promise<string>;
  /** Whether `run` confines commands. When it cannot, it rejects. */
  sandboxed(): boolean;
  /** Runs a shell command in the root, with no stdin and no terminal, in a process group of its own. */
  run(command: string, options: CommandOptions): Promise<CommandOutcome>;
}
