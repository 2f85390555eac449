import type { ProviderSetup } from '../../../src/index.ts';
import type { SessionCatalog } from './session-catalog.ts';

/** The user's settings, as far as set-up goes beyond the provider. */
export interface SetupSettings {
  /** Where a key would be saved, fit to show. */
  keysFile: string;
  defaultProfile(): string | undefined;
  saveProfile(name: string): void;
}

/** What the screen offers to every dialog. Each takes the part that it needs. */
export interface DialogProps {
  /** The rows above the status bar. */
  height: number;
  sessions: SessionCatalog;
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
