import { OpenAI } from 'openai';
import type { Endpoint } from '../endpoint.ts';
import { commonOptions, type Fetch } from './options.ts';

/** For a server that takes no key. The SDK would otherwise ask for one before each request. */
class KeylessOpenAI extends OpenAI {
  protected override async prepareOptions(): Promise<void> {}
}

/** Every credential is given, since the SDK fills a missing one from `OPENAI_*` variables. */
export function openAIClient(endpoint: Endpoint, fetch: Fetch): OpenAI {
  const Client = endpoint.key ? OpenAI : KeylessOpenAI;
  return new Client({
    ...commonOptions(endpoint, fetch),
    apiKey: async () => endpoint.key ?? '',
    adminAPIKey: null,
    organization: null,
    project: null,
  });
}
