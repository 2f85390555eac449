import { maskSecrets } from '../../config/secret-patterns.ts';
import { maskKeys } from '../../config/secrets.ts';
import { withDeadline } from '../../platform/timing.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Host } from '../../runtime/project.ts';
import { fuse, type Hit } from './ranking.ts';
import type { Found, SearchIndex, SessionFilter } from './search-index.ts';
import { termsOf } from './terms.ts';
import { VectorIndex } from './vector-index.ts';

export type SearchHost = Pick<Host, 'db' | 'sessions' | 'settings' | 'providers' | 'project'>;

export interface SearchOptions extends SessionFilter {
  /** Lets a session match with only some of the words, as suits a question. */
  loose?: boolean;
  /** A second project, which is searched by keyword only. */
  alsoIn?: string;
}

export interface SearchResult {
  found: Found[];
  /** Why the search by meaning was missing or partial. */
  caveat?: string;
}

const BATCH = 16;
const MAX_QUERY_LENGTH = 1000;
/** A local model may have to be loaded first. */
const QUERY_MS = 15_000;
const BATCH_MS = 60_000;
/** How long a search goes on asking for what is not embedded yet. */
const CATCH_UP_MS = 3000;

/** The keyword index, told which keys to keep out. */
export function searchIndexOf({ sessions, providers }: SearchHost): SearchIndex {
  const secrets = providers.secrets();
  sessions.index.mask = (text) => maskKeys(text, secrets);
  return sessions.index;
}

/** Embeds only this project's sessions: the setting may be this project's own. */
export async function embedWaiting(
  host: SearchHost,
  signal: AbortSignal,
  budgetMs: number = Number.POSITIVE_INFINITY,
): Promise<void> {
  const model = host.settings.embeddings;
  if (!model) return;
  const vectors = new VectorIndex(host.db, model);
  const { mask } = searchIndexOf(host);
  for (const deadline = performance.now() + budgetMs; performance.now() < deadline && !signal.aborted; ) {
    const passages = vectors.waiting(host.project.id, BATCH);
    if (passages.length === 0) return;
    const texts = passages.map(({ text }) => maskSecrets(mask(text)));
    vectors.save(passages, await host.providers.embed(model, texts, withDeadline(signal, BATCH_MS)));
  }
}

async function byMeaning(
  host: SearchHost,
  model: string,
  text: string,
  project: string | undefined,
  signal: AbortSignal,
): Promise<{ hits: Hit[]; caveat?: string }> {
  const vectors = new VectorIndex(host.db, model);
  try {
    const [vector = []] = await host.providers.embed(model, [text], withDeadline(signal, QUERY_MS));
    vectors.expect(vector.length);
    const trouble = await embedWaiting(host, withDeadline(signal, QUERY_MS), CATCH_UP_MS).catch(messageOf);
    const behind = vectors.sessionsWaiting(project);
    const caveat = `Sessions not yet embedded, and so searched by keyword only: ${behind}. ${trouble ?? ''}`.trim();
    return { hits: await vectors.nearest(vector, project), caveat: behind ? caveat : undefined };
  } catch (error) {
    return { hits: [], caveat: `Searched by keyword only. ${messageOf(error)}` };
  }
}

/** By keyword, and also by meaning when `embeddings` is set. Trouble with the second leaves the first. */
export async function searchSessions(
  host: SearchHost,
  text: string,
  { project, limit, offset = 0, loose, alsoIn }: SearchOptions,
  signal: AbortSignal,
): Promise<SearchResult> {
  const index = searchIndexOf(host);
  const terms = termsOf(text);
  const end = limit === undefined ? undefined : offset + limit;
  const keyword = index.within(index.match(terms, !loose), { project, limit: end }, alsoIn);
  const model = host.settings.embeddings;
  const query = maskSecrets(index.mask(text).slice(0, MAX_QUERY_LENGTH)).toWellFormed();
  const meaning = model && terms.length ? await byMeaning(host, model, query, project, signal) : undefined;
  signal.throwIfAborted();
  const hits = fuse([keyword, meaning?.hits ?? []]).slice(offset, end);
  return { found: index.describe(hits, terms), caveat: meaning?.caveat };
}
