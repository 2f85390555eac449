import { maskSecrets } from '../../config/secret-patterns.ts';
import { withDeadline } from '../../platform/timing.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Database } from '../../store/database.ts';
import type { SessionFilter } from '../../store/sessions.ts';
import type { ProjectContext } from '../context.ts';
import { fuse, type Hit } from './ranking.ts';
import { type Found, SearchIndex } from './search-index.ts';
import type { SearchSettings } from './settings.ts';
import { termsOf } from './terms.ts';
import { VectorIndex } from './vector-index.ts';

export type SearchProject = Pick<ProjectContext<SearchSettings>, 'db' | 'settings' | 'providers' | 'id'>;

export interface SearchOptions extends SessionFilter {
  /** Lets a session match with only some of the words, as suits a question. */
  loose?: boolean;
  /** With `loose`: a second project, which is searched by keyword only. */
  alsoIn?: string;
}

export interface SearchResult {
  found: Found[];
  /** How the results fall short of what was asked for. */
  caveat?: string;
}

const BATCH = 16;
const MAX_QUERY_LENGTH = 1000;
/** A local model may have to be loaded first. */
const QUERY_MS = 15_000;
const BATCH_MS = 60_000;
/** How long a search goes on asking for what is not embedded yet. */
const CATCH_UP_MS = 3000;

const indexes = new WeakMap<Database, SearchIndex>();

export function searchIndexOf({ db }: SearchProject): SearchIndex {
  const index = indexes.get(db) ?? new SearchIndex(db);
  indexes.set(db, index);
  return index;
}

/** Embeds only this project's sessions: the setting may be this project's own. */
export async function embedWaiting(
  project: SearchProject,
  signal: AbortSignal,
  budgetMs: number = Number.POSITIVE_INFINITY,
): Promise<void> {
  const model = project.settings.embeddings;
  if (!model) return;
  const vectors = new VectorIndex(project.db, model);
  for (const deadline = performance.now() + budgetMs; performance.now() < deadline && !signal.aborted; ) {
    const passages = vectors.waiting(project.id, BATCH);
    if (passages.length === 0) return;
    const texts = passages.map(({ text }) => maskSecrets(text));
    vectors.save(passages, await project.providers.embed(model, texts, withDeadline(signal, BATCH_MS)));
  }
}

async function byMeaning(
  project: SearchProject,
  model: string,
  text: string,
  filedUnder: string | undefined,
  signal: AbortSignal,
): Promise<{ hits: Hit[]; caveat?: string }> {
  const vectors = new VectorIndex(project.db, model);
  try {
    const [vector = []] = await project.providers.embed(model, [text], withDeadline(signal, QUERY_MS));
    vectors.expect(vector.length);
    const trouble = await embedWaiting(project, withDeadline(signal, QUERY_MS), CATCH_UP_MS).catch(messageOf);
    const behind = vectors.sessionsWaiting(filedUnder);
    const caveat = `Sessions not yet embedded, and so searched by keyword only: ${behind}. ${trouble ?? ''}`.trim();
    return { hits: await vectors.nearest(vector, filedUnder), caveat: behind ? caveat : undefined };
  } catch (error) {
    return { hits: [], caveat: `Searched by keyword only. ${messageOf(error)}` };
  }
}

/** By keyword, and also by meaning when `embeddings` is set. Trouble with the second leaves the first. */
export async function searchSessions(
  project: SearchProject,
  text: string,
  { project: filedUnder, limit, offset = 0, loose, alsoIn }: SearchOptions,
  signal: AbortSignal,
): Promise<SearchResult> {
  const index = searchIndexOf(project);
  const terms = termsOf(text);
  const end = limit === undefined ? undefined : offset + limit;
  const scope = { project: filedUnder, limit: end };
  const matches = index.match(terms);
  const keyword = loose
    ? { hits: index.within(matches, scope, alsoIn), partial: false }
    : index.bestWithin(matches, scope);
  const model = project.settings.embeddings;
  const query = maskSecrets(project.db.asStored(text).slice(0, MAX_QUERY_LENGTH)).toWellFormed();
  const meaning = model && terms.length ? await byMeaning(project, model, query, filedUnder, signal) : undefined;
  signal.throwIfAborted();
  // A search by meaning that worked is a better fallback than one word in common.
  const partial = keyword.partial && (!meaning || meaning.caveat !== undefined);
  const hits = fuse([keyword.partial && !partial ? [] : keyword.hits, meaning?.hits ?? []]).slice(offset, end);
  const caveat = [partial && 'No session has all of those words. These have some.', meaning?.caveat].filter(Boolean);
  return { found: index.describe(hits, terms), caveat: caveat.join(' ') || undefined };
}
