import type { Environment } from '../protocol/environment.ts';

const KEY_VARIABLES = ['BRAVE_SEARCH_API_KEY', 'TAVILY_API_KEY'];

/** The secrets of the web search services, which are masked as a provider's key is. */
export function searchKeys(env: Environment): Array<string | undefined> {
  return [...KEY_VARIABLES.map((name) => env[name]), /^\s*https?:\/\/[^/:]*:([^/]+)@/.exec(env.SEARXNG_URL ?? '')?.[1]];
}
