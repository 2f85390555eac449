import type { ClientOptions } from 'openai';
import { MAX_TIMER_MS } from '../../platform/timing.ts';
import { type Endpoint, urlOf } from '../endpoint.ts';

export type Fetch = NonNullable<ClientOptions['fetch']>;

type CommonOptions = Pick<ClientOptions, 'baseURL' | 'defaultQuery' | 'fetch' | 'maxRetries' | 'timeout' | 'logLevel'>;

/** Retries and time limits are Cairn's own, so that they are visible and can be interrupted. */
export function commonOptions(endpoint: Endpoint, fetch: Fetch): CommonOptions {
  const url = urlOf(endpoint, '');
  const defaultQuery = Object.fromEntries(url.searchParams);
  url.search = '';
  return { baseURL: url.href, defaultQuery, fetch, maxRetries: 0, timeout: MAX_TIMER_MS, logLevel: 'off' };
}

/** A null tells an SDK that the header is left out on purpose. */
export function requestHeaders({ headers }: Endpoint): Record<string, string | null> {
  return { authorization: null, ...headers };
}
