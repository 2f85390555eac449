import type { HttpOptions } from '../../platform/http/request.ts';
import type { Environment } from '../../protocol/environment.ts';

export const MAX_RESULTS = 8;

export interface SearchService {
  name: string;
  /** The address that it is reached at, and the variable that gives it. */
  base: string;
  baseVariable: string;
  /** What to check after a 401 or a 403. */
  whenRefused: string;
  request(query: string): { path: string } & Pick<HttpOptions, 'method' | 'headers' | 'body'>;
}

/** The first that is set up. One's own server comes before those that charge. */
export function findSearchService(env: Environment): SearchService | undefined {
  const [searxng, brave, tavily] = [env.SEARXNG_URL, env.BRAVE_SEARCH_API_KEY, env.TAVILY_API_KEY].map((value) =>
    value?.trim(),
  );
  if (searxng)
    return {
      name: 'SearXNG',
      base: searxng.replace(/\/search\/?$/, ''),
      baseVariable: 'SEARXNG_URL',
      whenRefused: 'add json to search.formats in its settings.yml',
      request: (q) => ({ path: `/search?${new URLSearchParams({ q, format: 'json' })}` }),
    };
  if (brave)
    return {
      name: 'Brave Search',
      base: env.BRAVE_SEARCH_BASE_URL || 'https://api.search.brave.com',
      baseVariable: 'BRAVE_SEARCH_BASE_URL',
      whenRefused: 'check BRAVE_SEARCH_API_KEY',
      request: (q) => ({
        path: `/res/v1/web/search?${new URLSearchParams({ q, count: String(MAX_RESULTS) })}`,
        headers: { 'x-subscription-token': brave },
      }),
    };
  if (!tavily) return undefined;
  return {
    name: 'Tavily',
    base: env.TAVILY_BASE_URL || 'https://api.tavily.com',
    baseVariable: 'TAVILY_BASE_URL',
    whenRefused: 'check TAVILY_API_KEY',
    request: (query) => ({
      path: '/search',
      method: 'POST',
      headers: { authorization: `Bearer ${tavily}`, 'content-type': 'application/json' },
      body: JSON.stringify({ query, max_results: MAX_RESULTS }),
    }),
  };
}
