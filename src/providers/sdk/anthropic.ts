import { Anthropic } from '@anthropic-ai/sdk';
import type { Endpoint } from '../endpoint.ts';
import { commonOptions, type Fetch } from './options.ts';

/** Given no key, the SDK would look for an Anthropic profile on disk, and send its token to this server. */
class OwnKeyAnthropic extends Anthropic {
  protected override _shouldResolveDefaultCredentials(): boolean {
    return false;
  }
}

/** Every credential is given, since the SDK fills a missing one from `ANTHROPIC_*` variables. */
export function anthropicClient(endpoint: Endpoint, fetch: Fetch): Anthropic {
  const options = commonOptions(endpoint, fetch);
  return new OwnKeyAnthropic({
    ...options,
    baseURL: options.baseURL?.replace(/\/v1$/, ''),
    apiKey: endpoint.key ?? null,
    authToken: null,
    streamIdleTimeout: null,
    openTelemetry: false,
  });
}
