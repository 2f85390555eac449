import path from 'node:path';
import { saveKey } from '../config/keys.ts';
import { type UserPaths, userPaths } from '../config/paths.ts';
import { checkExtension } from '../features/extensions/index.ts';
import { forgetDeletedSessions } from '../features/undo/index.ts';
import { worktreeAround, worktreeOfSession } from '../features/worktrees/index.ts';
import type { Environment } from '../protocol/environment.ts';
import { CairnError } from '../protocol/errors.ts';
import type { ImagePart } from '../protocol/messages.ts';
import type { Mode } from '../protocol/modes.ts';
import { isQuickTool, type SessionOptions } from '../protocol/options.ts';
import { forgetOutput } from '../store/output/saved-output.ts';
import { quickQuestionsOf } from '../store/quick-questions.ts';
import type { SessionInfo } from '../store/session-info.ts';
import type { Sessions } from '../store/sessions.ts';
import { StoredSession } from '../store/stored-session.ts';
import type { Cairn, CairnOptions } from './api/cairn.ts';
import type { ProviderSetup } from './api/provider-setup.ts';
import { carriedOver } from './commands/command.ts';
import { listCommands, runCommand } from './commands/registry.ts';
import { findProject } from './project/location.ts';
import { LiveProject, type SharedParts } from './project/project.ts';
import { saveSetting } from './project/settings-file.ts';
import { openUserStore } from './project/user-store.ts';
import { latestSession } from './services/latest-session.ts';
import { ProjectServices } from './services/project-services.ts';
import { LiveSession, type SessionOwner } from './session/session.ts';

/** The user's store, the projects in use, and their live sessions. `Cairn` is the part of it that front ends get. */
export class LiveCairn extends ProjectServices implements Cairn {
  readonly env: Environment;
  readonly paths: UserPaths;
  readonly sessions: Sessions;
  readonly storeError?: CairnError;
  readonly project: LiveProject;
  private readonly defaults: SessionOptions;
  /** The worktree that Cairn was started in. */
  private readonly worktree?: string;
  private readonly shared: SharedParts;
  private readonly owner: SessionOwner;
  private readonly projects = new Map<string, LiveProject>();
  private readonly live = new Set<LiveSession>();
  private readonly lastModes = new Map<string, Mode>();
  private forgetting?: Promise<void>;
  private closing?: Promise<void>;

  constructor({ cwd = '.', env = process.env, extensions = [], trust = false, defaults = {}, standIn }: CairnOptions) {
    super();
    this.env = env;
    this.defaults = defaults;
    this.paths = userPaths(env);
    this.owner = {
      extensions: extensions.map(checkExtension),
      listCommands,
      runCommand: (session, line, options) => runCommand(this, session, line, options),
      delegate: (parent, options, fork) => this.delegate(parent, options, fork),
      closed: (session) => {
        this.live.delete(session);
        if (session.options.attended && !session.options.temporary) this.lastModes.set(session.id, session.mode);
      },
    };
    let location = findProject(cwd, this.paths.config);
    // A worktree has no settings or trust of its own, so a start inside one is a start in what it is a copy of.
    this.worktree = worktreeAround(this.paths, location.cwd)?.name;
    for (let copy = worktreeAround(this.paths, location.cwd); copy; copy = worktreeAround(this.paths, location.cwd))
      location = findProject(copy.originRoot, this.paths.config);
    const store = openUserStore(this.paths);
    this.shared = { env, paths: this.paths, store, standIn };
    this.sessions = store.sessions;
    this.storeError = store.storeError;
    try {
      this.project = new LiveProject(location, this.shared, trust);
    } catch (error) {
      store.db.close();
      throw error;
    }
    this.projects.set(location.cwd, this.project);
    store.db.secrets = () => [...this.projects.values()].flatMap(({ providers }) => providers.secrets());
  }

  saveSetting(key: string[], value: unknown): void {
    saveSetting(this.paths.settingsFile, key, value, this.env);
    this.reload();
  }

  saveKey(provider: string, key: string | undefined): void {
    saveKey(this.paths.keysFile, provider, key);
    this.reload();
  }

  async providerSetup(): Promise<ProviderSetup> {
    return (await import('./services/provider-setup.ts')).createProviderSetup(this);
  }

  async imagePart(bytes: Buffer): Promise<ImagePart> {
    return (await import('../platform/image/image.ts')).imagePart(bytes);
  }

  start(given: SessionOptions = {}): LiveSession {
    return this.open({ ...given, worktree: given.worktree ?? this.worktree }, (project, { root, save, quick }) => {
      const draft = this.sessions.draft(quick ? quickQuestionsOf(project.id) : project.id, root ?? project.cwd);
      return save === false ? new StoredSession(project.db, draft.info, 'ephemeral') : draft;
    });
  }

  resume(idOrPrefix: string, given: SessionOptions = {}): LiveSession {
    if (this.storeError) throw this.storeError;
    return this.open(given, ({ db }, { save }) =>
      save === false
        ? new StoredSession(db, this.sessions.find(idOrPrefix), 'ephemeral')
        : this.sessions.open(idOrPrefix),
    );
  }

  worktreeOf(sessionId: string): string | undefined {
    const worktree = worktreeOfSession(this.project, sessionId);
    return worktree?.record.temporary ? undefined : worktree?.name;
  }

  latestSession(worktree: string | undefined = this.worktree): SessionInfo | undefined {
    return latestSession(this.project, worktree);
  }

  liveSession(id: string): LiveSession | undefined {
    return [...this.live].find((session) => session.id === id);
  }

  /** The mode in which a session was last open in this run. */
  lastMode(id: string): Mode | undefined {
    return this.lastModes.get(id);
  }

  fork(idOrPrefix: string, endSeq?: number, options: SessionOptions = {}): LiveSession {
    if ((options.save ?? this.defaults.save) === false) {
      const entries = this.sessions.entries(this.sessions.find(idOrPrefix).id);
      const copy = this.start(options);
      for (const { entry } of entries.slice(0, endSeq)) copy.stored.append(entry);
      return copy;
    }
    const { id } = this.sessions.fork(idOrPrefix, endSeq);
    try {
      return this.resume(id, options);
    } catch (error) {
      this.sessions.delete(id);
      throw error;
    }
  }

  /** Its checkpoints follow in a moment, and by `close` at the latest. */
  deleteSession(id: string): void {
    this.sessions.delete(id);
    forgetOutput(this.paths.output, id);
    this.forgetting = forgetDeletedSessions(this.project);
  }

  close(): Promise<void> {
    this.closing ??= (async () => {
      await Promise.all([...this.live].map((session) => session.close()));
      await Promise.all([...this.projects.values()].map(({ servers }) => servers.stop()));
      await this.forgetting;
      this.project.db.close();
    })();
    return this.closing;
  }

  private delegate(parent: LiveSession, given: SessionOptions, fork: boolean): LiveSession {
    const allow = parent.rules
      .list()
      .flatMap(({ rule, source }) => (source === 'session' || source === 'flag' ? rule : []));
    // Its questions are put to whoever answers its parent's.
    const inherited = { ...parent.options, ...carriedOver(parent), allow, attended: true, root: undefined };
    const options = { ...inherited, copyOf: parent.workspace.root, temporary: true, ...given };
    return fork && parent.stored.saved ? this.fork(parent.id, undefined, options) : this.start(options);
  }

  private projectAt(cwd: string | undefined): LiveProject {
    if (cwd === undefined || cwd === this.project.cwd) return this.project;
    const location = findProject(path.resolve(this.project.cwd, cwd), this.paths.config);
    const project = this.projects.get(location.cwd) ?? new LiveProject(location, this.shared, false);
    this.projects.set(location.cwd, project);
    return project;
  }

  private open(
    given: SessionOptions,
    store: (project: LiveProject, options: SessionOptions) => StoredSession,
  ): LiveSession {
    if (this.closing) throw new CairnError('This Cairn is closed. Make another with createCairn.');
    const options = { ...this.defaults, ...given };
    if (options.quick) options.tools &&= options.tools.filter(isQuickTool);
    const project = this.projectAt(options.cwd);
    const stored = store(project, options);
    try {
      const session = new LiveSession(this.owner, project, stored, options);
      this.live.add(session);
      return session;
    } catch (error) {
      stored.close();
      throw error;
    }
  }

  reload(): void {
    for (const project of this.projects.values()) project.reload();
  }
}
