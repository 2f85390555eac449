import * as z from 'zod';
import { maybe, maybeNumber, maybeText } from '../../protocol/json.ts';
import { isListedAs, type ListedModel, listModels } from '../catalogue.ts';
import { type Endpoint, urlOf } from '../endpoint.ts';
import { callJson } from '../request/api.ts';
import type { ServerKind } from './small-window.ts';

/** What a server says about a model as it is running now. */
export interface ServerFacts {
  kind?: ServerKind;
  /** In tokens. Ollama and LM Studio know it only while the model is loaded. */
  window?: number;
  /** The model allows no larger window. */
  atMost?: boolean;
  /** False where tools would be accepted, and then left out of the prompt. */
  tools?: boolean;
}

/** What each kind of server puts under `owned_by` in its list. */
const OWNERS: Record<string, ServerKind> = { library: 'ollama', llamacpp: 'llamacpp', organization_owner: 'lmstudio' };

const ollamaLoaded = z.object({ models: z.array(z.object({ name: z.string(), context_length: maybeNumber })) });
const lmStudioModels = z.object({ data: z.array(z.object({ id: maybeText, loaded_context_length: maybeNumber })) });
const llamaProperties = z.object({
  default_generation_settings: maybe(z.object({ n_ctx: maybeNumber })),
  chat_template_caps: maybe(z.object({ supports_tools: z.boolean() })),
});

/** A path of the server's own API, which lies beside `/v1`. */
function nativeUrl(endpoint: Endpoint, path: string): URL {
  const url = urlOf(endpoint, '');
  url.pathname = url.pathname.replace(/(\/v1)?\/?$/, path);
  return url;
}

export function kindOf({ name, baseUrl }: Endpoint, models: ListedModel[] = []): ServerKind | undefined {
  const stated = models.map(({ owner = '' }) => OWNERS[owner]).find(Boolean);
  if (stated) return stated;
  if (name.includes('ollama') || new URL(baseUrl).port === '11434') return 'ollama';
  return name === 'llamacpp' || name === 'lmstudio' ? name : undefined;
}

type Ask = <Answer>(path: string, schema: z.ZodType<Answer>) => Promise<Answer | undefined>;

const NATIVE_FACTS: Record<ServerKind, (id: string, ask: Ask) => Promise<ServerFacts>> = {
  async ollama(id, ask) {
    const loaded = (await ask('/api/ps', ollamaLoaded))?.models;
    return { window: loaded?.find(({ name }) => isListedAs(id.toLowerCase(), name.toLowerCase()))?.context_length };
  },
  async lmstudio(id, ask) {
    const models = (await ask('/api/v0/models', lmStudioModels))?.data;
    return { window: models?.find((model) => model.id === id)?.loaded_context_length };
  },
  async llamacpp(_id, ask) {
    const { default_generation_settings, chat_template_caps } = (await ask('/props', llamaProperties)) ?? {};
    return { window: default_generation_settings?.n_ctx || undefined, tools: chat_template_caps?.supports_tools };
  },
};

/** The facts for one of the `models` that the server listed. */
export async function factsFrom(
  endpoint: Endpoint,
  id: string,
  models: ListedModel[],
  signal: AbortSignal,
): Promise<ServerFacts> {
  const kind = kindOf(endpoint, models);
  // llama.cpp answers with its one model, whatever id is asked for.
  const only = kind === 'llamacpp' && models.length === 1 ? models[0] : undefined;
  const listed = models.find((model) => isListedAs(id, model.id)) ?? only;
  const ask: Ask = async (path, schema) =>
    schema.safeParse(await callJson(endpoint, nativeUrl(endpoint, path), signal).catch(() => undefined)).data;
  const native = kind && (await NATIVE_FACTS[kind](id, ask));
  const window = native?.window ?? listed?.window;
  return { ...native, kind, window, atMost: Number(window) >= Number(listed?.trainedWindow) };
}

/** Never rejects: a server that will not say leaves the facts empty. */
export async function lookUpFacts(endpoint: Endpoint, id: string, signal: AbortSignal): Promise<ServerFacts> {
  return factsFrom(endpoint, id, await listModels(endpoint, signal).catch(() => []), signal);
}

/** Has Ollama load a model, as the first request would, so that its window is known before anything is cut. */
export async function loadOllamaModel(endpoint: Endpoint, model: string, signal: AbortSignal): Promise<void> {
  await callJson(endpoint, nativeUrl(endpoint, '/api/generate'), signal, { model }).catch(() => undefined);
}
