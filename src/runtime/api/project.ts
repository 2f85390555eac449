import type { Profile } from '../../agent/profiles/profiles.ts';
import type { Catalogue } from '../../config/catalogue/catalogue.ts';
import type { Settings } from '../settings.ts';
import type { SessionFilter, SessionInfo } from './stored.ts';

export type { Profile };

/** A folder's settings and trust. */
export interface Project {
  /** What its sessions and memory are filed under: its git repository, so that worktrees are one project, or its folder. */
  readonly id: string;
  /** The top of the work tree, or the folder. */
  readonly root: string;
  readonly cwd: string;
  /** The user's settings, and the project's as far as it is trusted. They reload, so read them at each use. */
  readonly settings: Settings;
  /** Its files that are ignored until `trust()`, relative to `cwd`. */
  readonly untrusted: readonly string[];
  /** What the user should be told on starting, apart from `untrusted`. */
  readonly warnings: readonly string[];
  /** What the user has typed and sent here: newest first, each once, with keys masked. */
  readonly prompts: { list(): string[]; add(text: string): void };
  /** The files under `cwd` that are not ignored, relative to it. `onFile` hears each as it is found. */
  listFiles(signal: AbortSignal, onFile?: (file: string) => void): Promise<string[]>;
  /** Saved sessions by keyword, best first, each with a `snippet`. Only `filter` keeps them to one project. */
  searchSessions(text: string, filter: SessionFilter): SessionInfo[];
  /** The same, and by meaning too where the `embeddings` setting names a model, which takes a request. */
  searchSessionsByMeaning(text: string, filter: SessionFilter, signal: AbortSignal): Promise<SessionInfo[]>;
  /** Trusts its files as they were when `untrusted` was read, until one of them changes. */
  trust(): void;
  /** Whether `/import --new` may have something to show. It reads no file. */
  hasImportNews(): boolean;
  /** The projects with sessions whose folders are gone, the most recently used first. This one may be one of them. */
  lostProjects(): string[];
  /** Takes over the sessions, memory and saved rules of the project that was in a folder. Returns how many sessions. */
  adopt(folder: string): number;
  /** The built-in profiles, the user's, and the project's once it is trusted; and the files that could not be read. */
  profiles(): Catalogue<Profile>;
  /** Throws when there is no such profile. */
  profile(name: string): Profile;
  /** Hides the user's keys in data that did not come from Cairn. Events and outcomes are masked already. */
  mask<Data>(data: Data): Data;
}
