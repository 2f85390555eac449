import path from 'node:path';
import {
  type Cairn,
  CairnError,
  type CairnOptions,
  createCairn,
  type Environment,
  type Session,
  type SessionOptions,
  UsageError,
} from '../../src/index.ts';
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

export function cairnOptions(
  flags: Flags,
  more: SessionOptions = {},
): CairnOptions & { cwd: string; env: Environment } {
  const { agent, effort, temperature, system, tools, maxSteps, allow, save, context, history, files, sandbox } = flags;
  const defaults: SessionOptions = {
    ...{ agent, effort, temperature, system, tools, maxSteps, allow, context, history, files, sandbox },
    attended: false,
    appendSystem: flags.appendSystem,
    until: flags.until,
    maxCost: flags.maxCost,
    maxTimeMs: flags.maxTime,
    outputSchema: flags.outputSchema === undefined ? undefined : absolute(flags.outputSchema),
    model: flags.model?.at(-1),
    raceModels: flags.model && (flags.model.length > 1 || flags.race) ? flags.model : undefined,
    fallbackModel: flags.fallbackModel,
    mode: flags.mode ?? (flags.yes ? 'auto' : undefined),
    addDirs: flags.addDir?.map(absolute),
    save: save && !flags.showContext && !flags.showPrefs,
    ...more,
  };
  return { cwd: absolute(flags.cwd ?? ''), env: ownEnvironment(process.env), trust: flags.trust, defaults };
}

/** Opens the app for as long as `use` runs, having printed what the user should know about it. */
export async function withCairn<Result>(
  flags: Flags,
  use: (cairn: Cairn) => Result | Promise<Result>,
  more?: SessionOptions,
): Promise<Result> {
  const cairn = await createCairn(cairnOptions(flags, more));
  try {
    if (!flags.json) for (const warning of startWarnings(cairn)) warn(warning);
    return await use(cairn);
  } finally {
    await cairn.close();
  }
}

/** The same, for a command that is about what is stored, and so cannot work from memory. */
export async function withStore<Result>(
  flags: Flags,
  use: (cairn: Cairn) => Result | Promise<Result>,
): Promise<Result> {
  const cairn = await createCairn(cairnOptions(flags));
  try {
    if (cairn.storeError) throw cairn.storeError;
    return await use(cairn);
  } finally {
    await cairn.close();
  }
}

export function startWarnings({ project: { warnings, untrusted } }: Cairn): readonly string[] {
  if (untrusted.length === 0) return warnings;
  return [
    ...warnings,
    `Ignoring ${untrusted.join(', ')} until you trust this project: open cairn here, or add --trust.`,
  ];
}

/** The id of the session that `-c` or `-r <id>` names. */
export function namedSession(cairn: Cairn, flags: Flags): string | undefined {
  if (flags.continue && flags.resume)
    throw new UsageError('--continue and --resume both name a session. Give one of them.');
  if ((flags.continue || flags.resume) && cairn.storeError) throw cairn.storeError;
  if (typeof flags.resume === 'string') return cairn.sessions.find(flags.resume).id;
  if (!flags.continue) return undefined;
  const latest = cairn.latestSession(typeof flags.worktree === 'string' ? flags.worktree : undefined);
  if (latest) return latest.id;
  const [lost] = cairn.project.lostProjects();
  const moved = lost
    ? ` If it was moved from ${lost}, "cairn sessions adopt <that folder>" brings its sessions here.`
    : '';
  throw new CairnError(`This project has no session to continue. Leave out --continue to start one.${moved}`);
}

/** What `-c` continues after a headless `/new` or `/clear`. */
export function leftDraft(cairn: Cairn, flags: Flags): Session | undefined {
  return flags.continue && !flags.resume && !flags.worktree ? cairn.takeUpDraft() : undefined;
}

export function openSession(cairn: Cairn, flags: Flags): Session {
  const draft = leftDraft(cairn, flags);
  if (draft) return draft;
  const id = namedSession(cairn, flags);
  if (flags.fork && !id && !flags.resume) throw new UsageError('--fork needs a session to copy. Add -c or -r <id>.');
  const options = flags.worktree ? { worktree: flags.worktree } : {};
  if (!id) return cairn.start(options);
  return flags.fork && flags.save ? cairn.fork(id, undefined, options) : cairn.resume(id, options);
}
