import os from 'node:os';
import type { Totals } from '../../../src/protocol/events.ts';
import type { Effort, Mode } from '../../../src/protocol/modes.ts';
import type { LiveCairn } from '../../../src/runtime/cairn.ts';
import type { LiveSession } from '../../../src/runtime/session.ts';
import { homeRelative } from '../../text/format.ts';

export interface Status {
  /** The session's; empty until its first message. */
  title: string;
  /** Whether the session has any message. */
  begun: boolean;
  mode: Mode;
  folder: string;
  branch?: string;
  provider?: string;
  model?: string;
  effort?: Effort;
  totals: Totals;
  /** The profile, lesson, outcome, sandbox and jobs, where there are any. */
  badges: string[];
  /** The model's window in tokens, once known. */
  window?: number;
}

export function readStatus({ env }: LiveCairn, { status }: LiveSession): Status {
  return { ...status, folder: homeRelative(status.folder, env.HOME ?? os.homedir()) };
}
