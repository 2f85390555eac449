import type { CommandContext, SlashCommand } from '../../protocol/command.ts';
import type { Mode } from '../../protocol/modes.ts';
import type { SessionOptions } from '../../protocol/options.ts';
import type { CommandOutcome } from '../api/session.ts';
import type { LiveSession } from '../session/session.ts';

/** What the runtime's own commands do to the Cairn that holds their session. */
export interface CommandHost {
  start(options: SessionOptions): LiveSession;
  resume(id: string, options: SessionOptions): LiveSession;
  fork(id: string, endSeq: number | undefined, options: SessionOptions): LiveSession;
  liveSession(id: string): LiveSession | undefined;
  lastMode(id: string): Mode | undefined;
  deleteSession(id: string): void;
  saveSetting(key: string[], value: unknown): void;
}

export interface CoreContext extends CommandContext {
  cairn: CommandHost;
  session: LiveSession;
}

export interface CoreResult extends CommandOutcome {
  /** Runs once the command has ended, since a session cannot close while it is running one. It may give the notice. */
  afterwards?(): Promise<string | undefined>;
}

/** A command about sessions themselves, which no feature could bring. */
export interface CoreCommand extends SlashCommand<CoreContext, CoreResult> {
  /** It leads to another session. On the screen this one can go on behind that, so the command need not wait for it. */
  leaves?: boolean;
}

/** Another session opens in the same folder, and for the same people, as the one that it replaces. */
export function samePlace({ project, options }: LiveSession): SessionOptions {
  return { cwd: project.cwd, attended: options.attended };
}

/** A fresh one also carries on in the same mode, and with the same model. */
export function carriedOver(session: LiveSession): SessionOptions {
  const { mode, choice } = session;
  const model = choice.modelIfAny;
  return {
    ...samePlace(session),
    mode,
    agent: choice.profile.name,
    effort: choice.effort,
    model: model && `${model.provider}/${model.id}`,
  };
}
