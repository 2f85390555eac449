import { searchIndexOf, searchSessions } from '../../../src/features/search/search.ts';
import type { Entry } from '../../../src/protocol/messages.ts';
import type { LiveCairn } from '../../../src/runtime/cairn.ts';
import type { SessionInfo } from '../../../src/store/session-info.ts';
import type { SessionFilter } from '../../../src/store/sessions.ts';
import type { StoredSession } from '../../../src/store/stored-session.ts';

export interface SessionQuery {
  /** Empty for the newest. */
  text: string;
  /** In every project. */
  everywhere: boolean;
  limit: number;
}

/** What the session picker needs from the engine. */
export interface SessionCatalog {
  /** The session that is on screen. */
  currentId(): string;
  find(query: SessionQuery): SessionInfo[];
  searchesByMeaning(): boolean;
  /** The matches by keyword and by meaning together. It makes a request. */
  findByMeaning(query: SessionQuery, signal: AbortSignal): Promise<SessionInfo[]>;
  tail(id: string, count: number): Entry[];
  /** Whether another process has it open. */
  inUse(id: string): boolean;
  rename(id: string, title: string): void;
  delete(id: string): void;
  openFork(id: string): void;
}

export function createSessionCatalog(
  cairn: LiveCairn,
  current: () => StoredSession,
  openFork: (id: string) => void,
): SessionCatalog {
  const filterOf = ({ everywhere, limit }: SessionQuery): SessionFilter => ({
    project: everywhere ? undefined : cairn.project.id,
    limit,
  });
  return {
    openFork,
    currentId: () => current().id,
    find(query: SessionQuery): SessionInfo[] {
      if (!query.text) return cairn.sessions.list(filterOf(query));
      searchIndexOf(cairn.project);
      return searchIndexOf(cairn.project).search(query.text, filterOf(query));
    },
    searchesByMeaning: () => Boolean(cairn.project.settings.embeddings),
    async findByMeaning(query: SessionQuery, signal: AbortSignal): Promise<SessionInfo[]> {
      const { found } = await searchSessions(cairn.project, query.text, filterOf(query), signal);
      return found.map(({ info }) => info);
    },
    tail: (id, count) => cairn.sessions.tail(id, count),
    inUse: (id) => cairn.sessions.inUse(id),
    rename(id: string, title: string): void {
      const saved = cairn.sessions.rename(id, title);
      if (id === current().id) current().update({ title: saved });
    },
    delete: (id) => cairn.deleteSession(id),
  };
}
