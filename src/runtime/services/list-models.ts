import { messageOf } from '../../protocol/errors.ts';
import type { Model } from '../../protocol/model.ts';
import type { Providers } from '../../providers/registry.ts';
import type { ModelListing } from '../api/services.ts';

const LISTING_MS = 10_000;

export async function listModels(
  providers: Providers,
  inUse: Model | undefined,
  provider?: string,
): Promise<ModelListing> {
  const current = inUse && `${inUse.provider}/${inUse.id}`;
  const aliases = Object.entries(providers.aliases());
  const servedBy = async (name: string): Promise<string[]> =>
    (await providers.listModels(name, AbortSignal.timeout(LISTING_MS))).map((id) => `${name}/${id}`);
  const described = (refs: string[]): ModelListing['items'] =>
    [...new Set(refs)].map((id) => ({
      id,
      aliases: aliases.flatMap(([alias, target]) => (target === id ? [alias] : [])),
      current: id === current,
    }));

  if (provider) return { items: described(await servedBy(provider)) };
  const refs = [current ?? [], providers.knownModels()].flat();
  let problem: string | undefined;
  try {
    if (inUse) refs.push(...(await servedBy(inUse.provider)));
  } catch (error) {
    problem = messageOf(error);
  }
  return { items: described([...refs, ...aliases.map(([, target]) => target)]), problem };
}
