import type { ProviderSetup, SessionJobs } from '../../../src/index.ts';
import type { SessionCatalog } from './session-catalog.ts';

/** The user's settings, as far as set-up goes beyond the provider. */
export interface SetupSettings {
  /** Where a key would be saved, fit to show. */
  keysFile: string;
  defaultProfile(): string | undefined;
  saveProfile(name: string): void;
}

/** The files of the session on screen. */
export interface FileServices {
  /** Calls `listener` whenever the session changes some, until the returned function is called. */
  onChange(listener: () => void): () => void;
  /** Opens one in the user's editor. */
  edit(path: string, line: number): Promise<void>;
}

/** What the screen offers to every dialog. Each takes the part that it needs. */
export interface DialogProps {
  /** The rows above the status bar. */
  height: number;
  sessions: SessionCatalog;
  files: FileServices;
  /** Those of the session on screen. */
  jobs(): SessionJobs;
  loadSetup(): Promise<ProviderSetup>;
  settings: SetupSettings;
  /** Closes the dialog, and runs a slash command. */
  onCommand(line: string): void;
  /** Adds a line to the transcript. */
  onNotice(text: string): void;
  /** Leaves for the demo. Absent where that is not on offer. */
  onDemo?(): void;
  onClose(): void;
}
