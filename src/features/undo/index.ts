import fs from 'node:fs';
import path from 'node:path';
import { maskKeys } from '../../config/secrets.ts';
import { followLinks } from '../../platform/fs/paths.ts';
import { findRepository } from '../../platform/git/repository.ts';
import { bindCommands } from '../../protocol/command.ts';
import type { Extension } from '../../protocol/extension.ts';
import { textOf } from '../../protocol/messages.ts';
import { narrowerMode } from '../../protocol/modes.ts';
import type { ActiveCall } from '../../protocol/turn.ts';
import { IN_MEMORY } from '../../store/database.ts';
import { titleFrom } from '../../store/session-info.ts';
import type { FeatureContext, ProjectContext } from '../context.ts';
import type { Checkpoints } from './checkpoints.ts';
import { undoCommands } from './commands/commands.ts';
import type { UndoParts } from './commands/reversing.ts';
import type { TurnMark, UndoEnvironment } from './environment.ts';
import type { Past } from './past.ts';
import type { RecordedFiles } from './recorded-files.ts';
import type { UndoSettings } from './settings.ts';
import { savedSessions } from './store/saved-sessions.ts';
import { checkpointsTool } from './tool.ts';
import { IN_THE_BACKGROUND } from './wording.ts';

export { carryOut, offer, type UndoParts } from './commands/reversing.ts';
export type { Past, PastChange, PastMoment } from './past.ts';
export type { FileContent, FileSides, RecordedEdit, RecordedFile, RecordedFiles, Rewrite } from './recorded-files.ts';
export { merge } from './restore/merge.ts';
export type { Proposal } from './restore/reverser.ts';
export { undoSettings } from './settings.ts';
export { leaveAnything } from './timeline.ts';

const MB = 1024 * 1024;
const DEFAULTS = { maxFileMb: 20, maxFiles: 300_000, maxDiskMb: 4096 };
/** The baseline waits until the request is on its way, so that a quick answer never meets it. */
const WARM_UP_AFTER_MS = 400;

export interface Undo extends Extension {
  /** What this session's reversals are carried out with. */
  parts: UndoParts;
  /** Tells the model of the files that a fork has taken back, and resolves to the same for the user. Never rejects. */
  tellOfRewinds(): Promise<string | undefined>;
}

export async function recordedFiles({ checkpoints }: UndoParts): Promise<RecordedFiles> {
  return new (await import('./recorded-files.ts')).RecordedFiles(await checkpoints());
}

export async function readPast({ checkpoints }: UndoParts): Promise<Past> {
  const opened = await checkpoints();
  return new (await import('./past.ts')).Past(opened, (await opened.timeline()).steps);
}

export const loadIgnoreRules = (): Promise<typeof import('./record/ignore-rules.ts')> =>
  import('./record/ignore-rules.ts');

function storeFileOf({ paths }: ProjectContext): string {
  return followLinks(paths.checkpoints);
}

/** Never rejects: what cannot be removed now goes with the next checkpoint. */
export function forgetDeletedSessions(project: ProjectContext): Promise<void> {
  // Without the real list of sessions, every one would look deleted.
  if (project.db.file === IN_MEMORY) return Promise.resolve();
  return import('./store/forget.ts')
    .then(({ forgetDeleted }) => forgetDeleted(storeFileOf(project), project.db))
    .catch(() => {});
}

function environmentOf({
  project,
  session,
  options,
  workspace,
  gate,
  emit,
}: FeatureContext<UndoSettings>): UndoEnvironment {
  const { root } = workspace;
  const [data, cache] = [followLinks(project.paths.data), followLinks(project.paths.cache)];
  const storeFile = storeFileOf(project);
  const asideFolder = path.join(data, 'set-aside');
  // The files are named too, in case the workspace is the data folder itself.
  const databases = [storeFile, path.join(data, path.basename(project.paths.database))];
  return {
    root,
    extraDirs: (options.addDirs ?? []).map((dir) => workspace.resolve(dir)),
    worktree: findRepository(root)?.root ?? root,
    session,
    sessionsDb: project.db,
    storeFile: options.save === false || project.db.file === IN_MEMORY ? undefined : storeFile,
    asideFolder,
    own: new Set([
      data,
      asideFolder,
      cache,
      project.paths.keysFile,
      ...databases.flatMap((file) => [file, `${file}-wal`, `${file}-shm`]),
    ]),
    env: project.env,
    limits() {
      const { maxFileMb, maxFiles, maxDiskMb } = { ...DEFAULTS, ...project.settings.undo };
      return { fileBytes: maxFileMb * MB, files: maxFiles, diskBytes: maxDiskMb * MB };
    },
    resolve: (file) => workspace.resolve(file),
    canRead: (file) => gate.canRead(file),
    mask: (text) => maskKeys(text, project.providers.secrets()),
    emit,
  };
}

const newMark = (title: string): TurnMark => ({ title, unrecorded: new Set(), reach: new Set() });

function canChangeFiles({ readOnly, touches }: ActiveCall): boolean {
  return !readOnly && (touches.command !== undefined || Boolean(touches.external || touches.writes?.length));
}

export function openUndo(context: FeatureContext<UndoSettings>): Undo {
  let loading: Promise<Checkpoints> | undefined;
  let running: { mark: TurnMark; signal: AbortSignal } | undefined;
  let warmUp: NodeJS.Timeout | undefined;
  /** The calls that one command makes between turns are undone together. */
  const operationMarks = new WeakMap<object, TurnMark>();

  const checkpoints = (): Promise<Checkpoints> => {
    loading ??= import('./checkpoints.ts').then(({ Checkpoints }) => new Checkpoints(environmentOf(context)));
    return loading;
  };
  const markFor = (operation: object, title: string = 'the checks that you ran'): TurnMark => {
    const mark = operationMarks.get(operation) ?? newMark(title);
    operationMarks.set(operation, mark);
    return mark;
  };
  const watching: Extension = {
    cautions: async (call) => (canChangeFiles(call) ? (await checkpoints()).cautions(call, running?.signal) : []),
    aroundCall(call, run, turn) {
      if (!canChangeFiles(call)) return run();
      const mark = running?.mark ?? markFor(turn, call.title);
      return checkpoints().then((opened) => opened.record({ call, run, mark, signal: turn.signal, ask: turn.ask }));
    },
  };
  const tool = checkpointsTool(checkpoints, () => running?.mark);
  const parts: UndoParts = {
    checkpoints,
    workspace: context.workspace,
    note: context.note,
    async sessionDiff() {
      const opened = await checkpoints();
      const { steps } = await opened.timeline();
      return opened.diff(steps.filter(({ kind }) => kind !== 'stray'));
    },
  };

  const hasCheckpoints = (): boolean => loading !== undefined || fs.existsSync(storeFileOf(context.project));
  async function tellOfRewinds(): Promise<string | undefined> {
    try {
      if (savedSessions(context.project.db).forksOf(context.session.id).length === 0 || !hasCheckpoints())
        return undefined;
      return await (await import('./reminders.ts')).tellOfRewinds(await checkpoints(), context);
    } catch {
      // The next change reports what is wrong with the store.
      return undefined;
    }
  }

  return {
    ...watching,
    parts,
    tellOfRewinds,
    async carryOver() {
      return hasCheckpoints() ? (await import('./reminders.ts')).describeChanged(await checkpoints()) : undefined;
    },
    commands: bindCommands(undoCommands, { undo: parts }),
    forSubAgent: () => watching,
    tools: [tool],
    async beforeTurn({ signal }) {
      const prompt = context.session.last('user');
      running = {
        signal,
        mark: newMark(`“${titleFrom(prompt ? textOf(prompt.entry) : '')}”`),
      };
      const rewound = await tellOfRewinds();
      if (rewound) context.emit({ type: 'notice', level: 'warning', text: rewound });
      const { mode, tools } = context.profile();
      const runsCommands =
        (context.options.tools ?? tools)?.some((name) => /^(bash|validate|mcp_)|\*$/.test(name)) ?? true;
      if (!runsCommands) return;
      warmUp = setTimeout(async () => {
        if (narrowerMode(context.mode(), mode) !== 'plan')
          await checkpoints().then(
            (opened) => opened.warmUp(),
            () => {},
          );
      }, WARM_UP_AFTER_MS).unref();
    },
    onEvent(event) {
      // The user can make a job of a command that is already running.
      if (event.type === 'job' && event.job.state === 'running') running?.mark.reach.add(IN_THE_BACKGROUND);
    },
    async afterTurn(_reason, turn) {
      const mark = running?.mark;
      running = undefined;
      clearTimeout(warmUp);
      const summary = mark && (await (await loading)?.summary(mark));
      if (summary) turn.record(summary);
    },
    async close() {
      clearTimeout(warmUp);
      await (await loading)?.close();
    },
  };
}
