import type { UserPaths } from '../../config/paths.ts';
import type { Environment } from '../../protocol/environment.ts';
import type { CairnError } from '../../protocol/errors.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { ImagePart } from '../../protocol/messages.ts';
import type { Model } from '../../protocol/model.ts';
import type { SessionOptions } from '../../protocol/options.ts';
import type { Project } from './project.ts';
import type { ProviderSetup } from './provider-setup.ts';
import type { CairnServices } from './services.ts';
import type { Session } from './session.ts';
import type { SavedSessions, SessionInfo } from './stored.ts';

export interface CairnOptions {
  /** The folder that sessions work in unless they name another. The default is the process's own. */
  cwd?: string;
  /** Stands in for `process.env`: where keys and Cairn's folders are found, and what commands inherit. */
  env?: Environment;
  /** Added to every session, after the built-in features. */
  extensions?: readonly Extension[];
  /** Trusts the project in `cwd` for this run. */
  trust?: boolean;
  /** For every session that does not say otherwise. */
  defaults?: SessionOptions;
  /** Answers in place of every model, as the demo's script does. */
  standIn?: Model;
}

/** The user's settings and store, and the sessions that are live in this process. */
export interface Cairn extends CairnServices {
  readonly env: Environment;
  readonly paths: UserPaths;
  /** That of the folder that it was created with. */
  readonly project: Project;
  readonly sessions: SavedSessions;
  /** Why the database could not be opened. Cairn then works from memory, and saves nothing. */
  readonly storeError?: CairnError;
  /** A new session, which is saved with its first message. */
  start(options?: SessionOptions): Session;
  /** Throws when another Cairn has the session open; `fork` is the way round that. */
  resume(idOrPrefix: string, options?: SessionOptions): Session;
  /** What `--continue` resumes: the newest session of this work tree, or of the named worktree; else the project's. */
  latestSession(worktree?: string): SessionInfo | undefined;
  /** The name of the worktree that a session of this project works in. A race's passing copies do not count. */
  worktreeOf(sessionId: string): string | undefined;
  /** The session with this id, if it is open in this Cairn. */
  liveSession(id: string): Session | undefined;
  /** Opens a copy of a session, up to but not including the entry `endSeq`. */
  fork(idOrPrefix: string, endSeq?: number, options?: SessionOptions): Session;
  /** Notes a session that has no message yet, and so is not saved, as the one for a later process to continue. */
  leaveDraft(session: Session): void;
  /** A new session with that one's title, unless another of the project has been used since. */
  takeUpDraft(): Session | undefined;
  /** Removes a session that is not open, with its checkpoints and saved output. */
  deleteSession(id: string): void;
  /** Saves one of the user's settings, such as `['theme']`. An undefined value removes it. */
  saveSetting(key: string[], value: unknown): void;
  /** An undefined key removes the saved one. */
  saveKey(provider: string, key: string | undefined): void;
  /** Reads the settings and keys again, after another process has changed them. */
  reload(): void;
  /** Loads what it takes to find, try and save a provider. */
  providerSetup(): Promise<ProviderSetup>;
  /** An image file's bytes as an attachment, shrunk to what models accept. Rejects when they are no image. */
  imagePart(bytes: Buffer): Promise<ImagePart>;
  /** Closes every session, MCP server and database. Nothing of Cairn's keeps the process alive afterwards. */
  close(): Promise<void>;
}
