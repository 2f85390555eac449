import type { ProviderSetup } from '../state/provider-setup.ts';
import type { SessionCatalog } from '../state/session-catalog.ts';

/** What the screen offers to every dialog. Each takes the part that it needs. */
export interface DialogProps {
  /** The rows above the status bar. */
  height: number;
  sessions: SessionCatalog;
  setup: ProviderSetup;
  /** Closes the dialog, and runs a slash command. */
  onCommand(line: string): void;
  /** Adds a line to the transcript. */
  onNotice(text: string): void;
  /** Leaves for the demo. Absent where that is not on offer. */
  onDemo?(): void;
  onClose(): void;
}
