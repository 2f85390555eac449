import {
  type Cairn,
  CairnError,
  type Entry,
  type Session,
  type SessionFilter,
  type SessionInfo,
  type ToolInfo,
} from '../../../src/index.ts';
import type { SessionView } from '../session/session-view.ts';
import type { Standing } from '../session/standing.ts';

export interface SessionQuery {
  /** Empty for the newest. */
  text: string;
  /** In every project. */
  everywhere: boolean;
  limit: number;
}

export interface LiveState {
  standing: Standing;
  /** What its open question is about. */
  asks?: string;
}

/** What the session picker needs from the engine. */
export interface SessionCatalog {
  /** The session that is on screen. */
  currentId(): string;
  /** How a session of this screen stands, and what it asks. Undefined when there is nothing to say. */
  live(id: string): LiveState | undefined;
  /** Whether its last turn was proved, and its files have not changed since. */
  proved(info: SessionInfo): boolean;
  runningJobs(id: string): number;
  worktree(id: string): string | undefined;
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

/** Enough to reach back over a receipt and the notices around it. */
const CLOSING_ENTRIES = 8;

function endsProved(entries: Entry[]): boolean {
  const last = entries.findLast((entry) =>
    entry.role === 'event' ? entry.event.type === 'proof' : entry.role === 'user' || entry.role === 'tool',
  );
  return last?.role === 'event' && last.event.type === 'proof' && last.event.verdict === 'proved';
}

export function createSessionCatalog(
  cairn: Cairn,
  current: () => Session,
  viewOf: (id: string) => SessionView | undefined,
  openFork: (id: string) => void,
): SessionCatalog {
  const filterOf = ({ everywhere, limit }: SessionQuery): SessionFilter => ({
    project: everywhere ? undefined : cairn.project.id,
    limit,
  });
  return {
    openFork,
    currentId: () => current().id,
    live(id: string): LiveState | undefined {
      const view = viewOf(id);
      const question = view?.state.question?.question;
      const asks = question?.kind === 'permission' ? `${question.subject}?` : undefined;
      return view?.standing && { standing: view.standing, asks };
    },
    proved({ id, outcome, outcomeSource }: SessionInfo): boolean {
      try {
        // A later change resets an inferred outcome.
        return (
          outcome === 'green' && outcomeSource === 'bash_infer' && endsProved(cairn.sessions.tail(id, CLOSING_ENTRIES))
        );
      } catch {
        // The preview says why the session cannot be read.
        return false;
      }
    },
    runningJobs: (id) =>
      cairn
        .liveSession(id)
        ?.jobs.list()
        .filter(({ state }) => state === 'running').length ?? 0,
    worktree: (id) => cairn.worktreeOf(id),
    find: (query) =>
      query.text ? cairn.project.searchSessions(query.text, filterOf(query)) : cairn.sessions.list(filterOf(query)),
    searchesByMeaning: () => Boolean(cairn.project.settings.embeddings),
    findByMeaning: (query, signal) => cairn.project.searchSessionsByMeaning(query.text, filterOf(query), signal),
    toolInfo: (name) => current().toolInfo(name),
    tail: (id, count) => cairn.sessions.tail(id, count),
    inUse: (id) => !cairn.liveSession(id) && cairn.sessions.inUse(id),
    rename(id: string, title: string): void {
      const saved = cairn.sessions.rename(id, title);
      cairn.liveSession(id)?.stored.update({ title: saved });
    },
    delete(id: string): void {
      if (cairn.liveSession(id)) throw new CairnError('That session is still working. Open it and stop it first.');
      cairn.deleteSession(id);
    },
  };
}
