import path from 'node:path';
import { maskKeys } from '../../config/secrets.ts';
import { followLinks } from '../../platform/fs/paths.ts';
import { findRepository } from '../../platform/git/repository.ts';
import type { FileDiff } from '../../protocol/display.ts';
import type { ActiveCall, Extension } from '../../protocol/extension.ts';
import { textOf } from '../../protocol/messages.ts';
import { narrowerMode } from '../../protocol/modes.ts';
import type { Host } from '../../runtime/project.ts';
import { IN_MEMORY } from '../../store/database.ts';
import { titleFrom } from '../../store/session-info.ts';
import type { Scope } from '../context.ts';
import type { Checkpoints } from './checkpoints.ts';
import type { TurnMark, UndoEnvironment } from './environment.ts';
import { checkpointsTool } from './tool.ts';

const MB = 1024 * 1024;
const DEFAULTS = { maxFileMb: 20, maxFiles: 50_000, maxDiskMb: 1024 };
/** The baseline waits until the request is on its way, so that a quick answer never meets it. */
const WARM_UP_AFTER_MS = 400;

export interface Undo extends Extension {
  checkpoints(): Promise<Checkpoints>;
  /** All that this session has changed, net. */
  sessionDiff(): Promise<FileDiff[]>;
}

function storeFileOf({ paths }: Host): string {
  return followLinks(paths.checkpoints);
}

/** Never rejects: what cannot be removed now goes with the next checkpoint. */
export function forgetDeletedSessions(host: Host): Promise<void> {
  // Without the real list of sessions, every one would look deleted.
  if (host.db.file === IN_MEMORY) return Promise.resolve();
  return import('./store/forget.ts')
    .then(({ forgetDeleted }) => forgetDeleted(storeFileOf(host), host.db))
    .catch(() => {});
}

function environmentOf({ host, session, options, workspace, gate, emit }: Scope): UndoEnvironment {
  const { root } = workspace;
  const [data, cache] = [followLinks(host.paths.data), followLinks(host.paths.cache)];
  const storeFile = storeFileOf(host);
  // The files are named too, in case the workspace is the data folder itself.
  const databases = [storeFile, path.join(data, path.basename(host.paths.database))];
  return {
    root,
    extraDirs: (options.addDirs ?? []).map((dir) => workspace.resolve(dir)),
    worktree: findRepository(root)?.root ?? root,
    session,
    sessionsDb: host.db,
    storeFile: options.save === false || host.db.file === IN_MEMORY ? undefined : storeFile,
    own: new Set([
      data,
      cache,
      host.paths.keysFile,
      ...databases.flatMap((file) => [file, `${file}-wal`, `${file}-shm`]),
    ]),
    env: host.env,
    limits() {
      const { maxFileMb, maxFiles, maxDiskMb } = { ...DEFAULTS, ...host.settings.undo };
      return { fileBytes: maxFileMb * MB, files: maxFiles, diskBytes: maxDiskMb * MB };
    },
    resolve: (file) => workspace.resolve(file),
    canRead: (file) => gate.canRead(file),
    mask: (text) => maskKeys(text, host.providers.secrets()),
    emit,
  };
}

function canChangeFiles({ readOnly, touches }: ActiveCall): boolean {
  return !readOnly && (touches.command !== undefined || Boolean(touches.external || touches.writes?.length));
}

export function openUndo(scope: Scope): Undo {
  let loading: Promise<Checkpoints> | undefined;
  let running: { mark: TurnMark; signal: AbortSignal } | undefined;
  let warmUp: NodeJS.Timeout | undefined;
  /** The calls that one command makes between turns are undone together. */
  const errands = new WeakMap<object, TurnMark>();

  const checkpoints = (): Promise<Checkpoints> => {
    loading ??= import('./checkpoints.ts').then(({ Checkpoints }) => new Checkpoints(environmentOf(scope)));
    return loading;
  };
  const markFor = (errand: object): TurnMark => {
    const mark = errands.get(errand) ?? { title: 'the checks that you ran', unrecorded: new Set() };
    errands.set(errand, mark);
    return mark;
  };
  const watching: Extension = {
    cautions: async (call) => (canChangeFiles(call) ? (await checkpoints()).cautions(call, running?.signal) : []),
    aroundCall(call, run, turn) {
      if (!canChangeFiles(call)) return run();
      const mark = running?.mark ?? markFor(turn);
      return checkpoints().then((opened) => opened.record({ call, run, mark, signal: turn.signal }));
    },
  };
  const tool = checkpointsTool(checkpoints, () => running?.mark);

  return {
    ...watching,
    checkpoints,
    forSubAgent: () => watching,
    tools: () => [tool],
    beforeTurn({ signal }) {
      const prompt = scope.session.last('user');
      running = {
        signal,
        mark: { title: `“${titleFrom(prompt ? textOf(prompt.entry) : '')}”`, unrecorded: new Set() },
      };
      const { mode, tools } = scope.profile();
      const runsCommands =
        (scope.options.tools ?? tools)?.some((name) => /^(bash|validate|mcp_)|\*$/.test(name)) ?? true;
      if (!runsCommands) return;
      warmUp = setTimeout(async () => {
        if (narrowerMode(scope.mode(), mode) !== 'plan')
          await checkpoints().then(
            (opened) => opened.warmUp(),
            () => {},
          );
      }, WARM_UP_AFTER_MS).unref();
    },
    async afterTurn(_reason, turn) {
      const mark = running?.mark;
      running = undefined;
      clearTimeout(warmUp);
      const summary = mark && (await (await loading)?.summary(mark));
      if (summary) turn.record(summary);
    },
    async sessionDiff() {
      const opened = await checkpoints();
      const { steps } = await opened.timeline();
      return opened.diff(steps.filter(({ kind }) => kind !== 'stray'));
    },
    async close() {
      clearTimeout(warmUp);
      await (await loading)?.close();
    },
  };
}
