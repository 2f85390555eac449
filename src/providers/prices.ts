import type { PriceCalculation } from '@pydantic/genai-prices';
import { type Endpoint, isLocal } from './endpoint.ts';
import { NAMED_MODELS } from './presets.ts';
import type { Counts } from './wires/codec.ts';

/** The price list is a megabyte, so it stays unloaded for a provider that cannot be in it. */
async function lookUp(endpoint: Endpoint, id: string, counts: Counts): Promise<PriceCalculation | undefined> {
  const { baseUrl, preset } = endpoint;
  const hosted = baseUrl.startsWith('https:') && baseUrl !== preset?.baseUrl && !isLocal(endpoint);
  if (!preset?.priceId && !hosted) return undefined;
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const providerId = (hosted ? findProvider({ providerApiUrl: baseUrl })?.id : undefined) ?? preset?.priceId;
  if (!providerId) return undefined;
  const usage = {
    input_tokens: counts.input,
    output_tokens: counts.output,
    cache_read_tokens: counts.cached,
    cache_write_tokens: counts.cacheWritten ?? 0,
  };
  try {
    const twin = NAMED_MODELS.find((model) => model.id === id)?.pricedAs;
    return calcPrice(usage, id, { providerId }) ?? (twin ? calcPrice(usage, twin, { providerId }) : null) ?? undefined;
  } catch {
    // Counts that do not add up have no price, and are no reason to lose the reply.
    return undefined;
  }
}

/** In US dollars: what the provider says that it charged, or else the list price. */
export async function costOf(endpoint: Endpoint, id: string, counts: Counts): Promise<number | undefined> {
  return counts.cost ?? (await lookUp(endpoint, id, counts))?.total_price;
}

export async function pricedWindow(endpoint: Endpoint, id: string): Promise<number | undefined> {
  return (await lookUp(endpoint, id, { input: 0, output: 0, cached: 0 }))?.model.context_window;
}
