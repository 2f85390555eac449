import os from 'node:os';
import { currentBranch, findRepository } from '../../../src/platform/git/repository.ts';
import type { Effort, Mode } from '../../../src/protocol/modes.ts';
import type { App } from '../../../src/runtime/cairn.ts';
import type { Conversation } from '../../../src/runtime/session.ts';
import type { Totals } from '../../../src/runtime/totals.ts';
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

export function readStatus({ project, env }: App, { session, mode, choice, totals, badges }: Conversation): Status {
  const repository = findRepository(project.cwd);
  const model = choice.modelIfAny;
  return {
    title: session.info.title,
    begun: session.info.messageCount > 0,
    mode,
    folder: homeRelative(project.cwd, env.HOME ?? os.homedir()),
    branch: repository && currentBranch(repository),
    provider: model?.provider,
    model: model?.id,
    effort: choice.effort,
    totals,
    badges,
  };
}
