import * as z from 'zod';
import { LOOK_UP_MS, withDeadline } from '../platform/timing.ts';
import { maybe, maybeNumber, maybeText } from '../protocol/json.ts';
import { type Endpoint, urlOf } from './endpoint.ts';
import { explain, requireKey } from './failures/explain.ts';
import { Fault } from './failures/fault.ts';
import type { ModelFacts } from './model-facts.ts';
import { callJson } from './request/api.ts';

export interface ListedModel {
  id: string;
  /** In tokens. */
  window?: number;
  /** The most that the model itself allows. */
  trainedWindow?: number;
  /** Local servers name themselves here. */
  owner?: string;
}

const entry = z
  .object({
    id: z.string(),
    owned_by: maybeText,
    meta: maybe(z.object({ n_ctx: maybeNumber, n_ctx_train: maybeNumber })),
    max_model_len: maybeNumber,
    context_length: maybeNumber,
    max_context_length: maybeNumber,
    context_window: maybeNumber,
    max_input_tokens: maybeNumber,
  })
  .transform(({ id, owned_by, meta, ...sizes }): ListedModel => {
    const window = [meta?.n_ctx, ...Object.values(sizes)].find((tokens) => tokens && tokens > 0);
    return { id: id.replace(/^models\//, ''), window, trainedWindow: meta?.n_ctx_train, owner: owned_by };
  });

const entries = z.array(entry);
// Ollama with nothing installed gives null, and some servers give the bare array.
const modelList = z.union([entries, z.object({ data: entries.nullable() }).transform(({ data }) => data ?? [])]);

const support = maybe(z.object({ supported: z.boolean() }));
const anthropicModel = z.object({
  max_input_tokens: maybeNumber,
  max_tokens: maybeNumber,
  capabilities: maybe(z.object({ thinking: z.object({ types: z.object({ adaptive: support, enabled: support }) }) })),
});

export async function listModels(endpoint: Endpoint, signal: AbortSignal): Promise<ListedModel[]> {
  requireKey(endpoint);
  const url = urlOf(endpoint, '/models');
  // The default page holds 20.
  if (endpoint.wire === 'anthropic') url.searchParams.set('limit', '1000');
  try {
    const list = modelList.safeParse(await callJson(endpoint, url, signal)).data;
    if (!list) throw new Fault('something other than a list of models', { kind: 'foreign' });
    return list;
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof Fault ? explain(error, endpoint) : error;
  }
}

export function idsOf(models: ListedModel[]): string[] {
  return [...new Set(models.map(({ id }) => id))].sort();
}

/** Lists often hold only the dated or tagged form of an id that the provider accepts. */
export function isListedAs(id: string, listed: string): boolean {
  return listed === id || listed.replace(/(:latest|-\d{8})$/, '') === id;
}

/** What a provider offers in place of a model that it does not have, the most alike first. Empty if it will not say. */
export async function alternativesTo(endpoint: Endpoint, id: string, signal: AbortSignal): Promise<string[]> {
  const ids = idsOf(await listModels(endpoint, withDeadline(signal, LOOK_UP_MS)).catch(() => []));
  const words = id.toLowerCase().split(/[^a-z\d]+/);
  const likeness = (other: string): number => words.filter((word) => other.toLowerCase().includes(word)).length;
  return ids.filter((other) => other !== id).sort((a, b) => likeness(b) - likeness(a));
}

/** Asks Anthropic's Models API for a model's limits and kind of thinking. Without an answer, its id decides. */
export async function learnFromAnthropic(
  endpoint: Endpoint,
  id: string,
  modelFacts: ModelFacts,
  signal: AbortSignal,
): Promise<void> {
  if (modelFacts.limit('output') || !modelFacts.firstTime('models API')) return;
  await endpoint.keyCommand?.key(signal);
  const url = urlOf(endpoint, `/models/${encodeURIComponent(id)}`);
  const brief = withDeadline(signal, LOOK_UP_MS);
  const facts = anthropicModel.safeParse(await callJson(endpoint, url, brief).catch(() => undefined)).data;
  if (facts?.max_tokens) modelFacts.learnLimit('output', facts.max_tokens);
  if (facts?.max_input_tokens) modelFacts.learnLimit('listed', facts.max_input_tokens);
  const { adaptive, enabled } = facts?.capabilities?.thinking.types ?? {};
  if (adaptive?.supported === false) modelFacts.learnQuirks([enabled?.supported ? 'thinking-budget' : 'no-thinking']);
}
