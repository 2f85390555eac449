import type { Command } from 'commander';
import type { Flags } from '../flags.ts';
import { withCairn } from '../open.ts';
import { printListing, warn } from '../output.ts';

export function define(command: Command): void {
  command.argument('[provider]', 'ask this provider for its models').action((provider: string | undefined) => {
    const flags = command.optsWithGlobals<Flags>();
    return withCairn(flags, async (cairn) => {
      const { items, problem } = await cairn.models(provider);
      if (problem) warn(problem);
      await printListing(
        {
          items,
          row: ({ id, aliases, current }) => [current ? '›' : '', id, aliases.join(', ')],
          empty: 'It lists no models.',
        },
        flags.json,
      );
    });
  });
}
