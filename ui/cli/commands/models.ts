import type { Command } from 'commander';
import { messageOf } from '../../../src/protocol/errors.ts';
import type { LiveCairn } from '../../../src/runtime/cairn.ts';
import type { Flags } from '../flags.ts';
import { withCairn } from '../open.ts';
import { printListing, warn } from '../output.ts';

const LISTING_MS = 10_000;

interface ListedModel {
  /** `provider/model`. */
  id: string;
  aliases: string[];
  current: boolean;
}

async function served({ project: { providers } }: LiveCairn, provider: string): Promise<string[]> {
  return (await providers.listModels(provider, AbortSignal.timeout(LISTING_MS))).map((id) => `${provider}/${id}`);
}

/** A named provider's models; otherwise those of the provider in use, with the known ones and every alias. */
async function listModels(cairn: LiveCairn, provider: string | undefined): Promise<ListedModel[]> {
  const model = cairn.start().choice.modelIfAny;
  const current = model && `${model.provider}/${model.id}`;
  const aliases = Object.entries(cairn.project.providers.aliases());
  const refs = provider ? await served(cairn, provider) : [current ?? [], cairn.project.providers.knownModels()].flat();
  if (!provider && model)
    await served(cairn, model.provider).then(
      (more) => refs.push(...more),
      (error: unknown) => warn(messageOf(error)),
    );
  if (!provider) refs.push(...aliases.map(([, target]) => target));
  return [...new Set(refs)].map((id) => ({
    id,
    aliases: aliases.flatMap(([alias, target]) => (target === id ? [alias] : [])),
    current: id === current,
  }));
}

export function define(command: Command): void {
  command.argument('[provider]', 'ask this provider for its models').action((provider: string | undefined) => {
    const flags = command.optsWithGlobals<Flags>();
    return withCairn(flags, async (cairn) => {
      const row = ({ id, aliases, current }: ListedModel): string[] => [current ? '›' : '', id, aliases.join(', ')];
      await printListing({ items: await listModels(cairn, provider), row, empty: 'It lists no models.' }, flags.json);
    });
  });
}
