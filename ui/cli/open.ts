import path from 'node:path';
import { CairnError, UsageError } from '../../src/protocol/errors.ts';
import { App } from '../../src/runtime/cairn.ts';
import { takeUpDraft } from '../../src/runtime/left-draft.ts';
import type { AppOptions, RunOptions } from '../../src/runtime/options.ts';
import type { Conversation } from '../../src/runtime/session.ts';
import type { Flags } from './flags.ts';
import { ownEnvironment, startFolder } from './npm-start.ts';
import { warn } from './output.ts';

function absolute(folder: string): string {
  try {
    return path.resolve(startFolder(process.env), folder);
  } catch {
    throw new UsageError('The current folder no longer exists. Change to one that does, or name it with --cwd.');
  }
}

export function appOptions(flags: Flags, more: RunOptions = {}): AppOptions {
  const { agent, effort, temperature, system, tools, maxSteps, allow, save, context, history, files, sandbox } = flags;
  const defaults: RunOptions = {
    ...{ agent, effort, temperature, system, tools, maxSteps, allow, context, history, files, sandbox },
    model: flags.model?.at(-1),
    fallbackModel: flags.fallbackModel,
    mode: flags.mode ?? (flags.yes ? 'auto' : undefined),
    addDirs: flags.addDir?.map(absolute),
    save: save && !flags.showContext && !flags.showPrefs,
    ...more,
  };
  return { cwd: absolute(flags.cwd ?? ''), env: ownEnvironment(process.env), trust: flags.trust, defaults };
}

/** Opens the app for as long as `use` runs, having printed what the user should know about it. */
export async function withApp<Result>(
  flags: Flags,
  use: (app: App) => Result | Promise<Result>,
  more?: RunOptions,
): Promise<Result> {
  const app = new App(appOptions(flags, more));
  try {
    if (!flags.json) for (const warning of startWarnings(app)) warn(warning);
    return await use(app);
  } finally {
    await app.close();
  }
}

/** The same, for a command that is about what is stored, and so cannot work from memory. */
export async function withStore<Result>(flags: Flags, use: (app: App) => Result | Promise<Result>): Promise<Result> {
  const app = new App(appOptions(flags));
  try {
    if (app.storeError) throw app.storeError;
    return await use(app);
  } finally {
    await app.close();
  }
}

export function startWarnings({ warnings, untrusted }: App): string[] {
  if (untrusted.length === 0) return warnings;
  return [
    ...warnings,
    `Ignoring ${untrusted.join(', ')} until you trust this project: open cairn here, or add --trust.`,
  ];
}

/** The id of the session that `-c` or `-r <id>` names. */
export function namedSession(app: App, flags: Flags): string | undefined {
  if (flags.continue && flags.resume)
    throw new UsageError('--continue and --resume both name a session. Give one of them.');
  if ((flags.continue || flags.resume) && app.storeError) throw app.storeError;
  if (typeof flags.resume === 'string') return app.sessions.find(flags.resume).id;
  if (!flags.continue) return undefined;
  const [latest] = app.sessions.list({ project: app.project.id, limit: 1 });
  if (!latest) throw new CairnError('This project has no session to continue. Leave out --continue to start one.');
  return latest.id;
}

/** What `-c` continues after a headless `/new` or `/clear`. */
export function leftDraft(app: App, flags: Flags): Conversation | undefined {
  return flags.continue && !flags.resume ? takeUpDraft(app) : undefined;
}

export function openConversation(app: App, flags: Flags): Conversation {
  const draft = leftDraft(app, flags);
  if (draft) return draft;
  const id = namedSession(app, flags);
  if (flags.fork && !id && !flags.resume) throw new UsageError('--fork needs a session to copy. Add -c or -r <id>.');
  if (!id) return app.start();
  return flags.fork && flags.save ? app.fork(id) : app.resume(id);
}
