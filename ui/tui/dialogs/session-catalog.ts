import type { Cairn, Entry, Session, SessionFilter, SessionInfo, ToolInfo } from '../../../src/index.ts';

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
  toolInfo(name: string): ToolInfo;
  /** Whether another process has it open. */
  inUse(id: string): boolean;
  rename(id: string, title: string): void;
  delete(id: string): void;
  openFork(id: string): void;
}

export function createSessionCatalog(
  cairn: Cairn,
  current: () => Session,
  openFork: (id: string) => void,
): SessionCatalog {
  const filterOf = ({ everywhere, limit }: SessionQuery): SessionFilter => ({
    project: everywhere ? undefined : cairn.project.id,
    limit,
  });
  return {
    openFork,
    currentId: () => current().id,
    find: (query) =>
      query.text ? cairn.project.searchSessions(query.text, filterOf(query)) : cairn.sessions.list(filterOf(query)),
    searchesByMeaning: () => Boolean(cairn.project.settings.embeddings),
    findByMeaning: (query, signal) => cairn.project.searchSessionsByMeaning(query.text, filterOf(query), signal),
    toolInfo: (name) => current().toolInfo(name),
    tail: (id, count) => cairn.sessions.tail(id, count),
    inUse: (id) => cairn.sessions.inUse(id),
    rename(id: string, title: string): void {
      const saved = cairn.sessions.rename(id, title);
      if (id === current().id) current().stored.update({ title: saved });
    },
    delete: (id) => cairn.deleteSession(id),
  };
}
